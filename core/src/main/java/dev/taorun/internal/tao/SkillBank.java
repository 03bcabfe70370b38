package dev.taorun.internal.tao;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.internal.text.Suggestions;
import dev.taorun.internal.text.TextFiles;
import dev.taorun.model.Value;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A checkout of NVIDIA's TAO skill bank. Nothing outside this package knows its formats. */
public final class SkillBank {
  /** The variables that can name the checkout. The first one that is set is used. */
  public static final List<String> VARIABLES =
      List.of("TAO_SKILL_BANK_PATH", "TAO_SKILL_BANK_ROOT");

  private static final String INFO_FILE = "skill_info.yaml";

  /**
   * Matches a key such as {@code tao_toolkit.pyt}. No real image name has a dot but neither a slash
   * nor a tag.
   */
  private static final Pattern IMAGE_KEY = Pattern.compile("\\w+(\\.\\w+)+");

  private final Path root;

  private SkillBank(Path root) {
    this.root = root;
  }

  /** Throws {@link InvalidInputException}, about the given key, if there is no checkout. */
  public static SkillBank open(Map<String, String> environment, String neededFor) {
    Path root =
        VARIABLES.stream()
            .map(name -> environment.getOrDefault(name, ""))
            .filter(path -> !path.isEmpty())
            .map(Path::of)
            .findFirst()
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        neededFor,
                        "needs NVIDIA's TAO skill bank. Clone NVIDIA-TAO/tao-skill-bank from GitHub, and set TAO_SKILL_BANK_PATH to the folder"));
    if (!Files.isDirectory(root.resolve("skills"))) {
      throw new InvalidInputException(
          "TAO_SKILL_BANK_PATH",
          root + " has no 'skills' folder; set it to the top of the checkout");
    }
    return new SkillBank(root);
  }

  static boolean isImageKey(String image) {
    return IMAGE_KEY.matcher(image).matches();
  }

  /**
   * Looks up the image that a key such as {@code tao_toolkit.pyt} stands for. Any other text is
   * returned unchanged.
   */
  public String image(String keyOrImage) {
    if (!isImageKey(keyOrImage)) {
      return keyOrImage;
    }
    Map<String, String> images =
        SpecTree.get(read(root.resolve("versions.yaml")), "images")
            .map(SpecTree::texts)
            .orElse(Map.of());
    String key = keyOrImage.replaceFirst("^images\\.", "");
    if (!images.containsKey(key)) {
      throw new InvalidInputException(
          "image",
          "'" + key + "' in versions.yaml: " + Suggestions.unknownKey(key, images.keySet()));
    }
    return images.get(key);
  }

  /**
   * Lists every action that has a command, by name. If two skills use the same model name, the
   * first keeps it, and the second's actions are named after its skill. A file that cannot be read
   * is skipped with a notice.
   */
  public SortedMap<String, Action> actions(Consumer<String> notices) {
    SortedMap<String, Action> actions = new TreeMap<>();
    try (Stream<Path> files =
        Files.find(
            root.resolve("skills"),
            4,
            (file, attributes) -> String.valueOf(file.getFileName()).endsWith(INFO_FILE),
            FileVisitOption.FOLLOW_LINKS)) {
      for (Path file : files.sorted().toList()) {
        try {
          for (Action action :
              new SkillInfo(file, read(file), !file.endsWith(INFO_FILE)).actions()) {
            String name = actions.containsKey(action.name()) ? bySkill(action) : action.name();
            actions.putIfAbsent(name, action.named(name));
          }
        } catch (InvalidInputException | IllegalArgumentException e) {
          notices.accept("Skipped " + file + ": " + e.getMessage());
        }
      }
    } catch (IOException e) {
      throw new InvalidInputException("TAO_SKILL_BANK_PATH", "cannot read " + IoErrors.describe(e));
    }
    return actions;
  }

  /**
   * Finds an action by {@code model/action} or by {@code skill/action}. Dashes and underscores are
   * interchangeable, because the bank uses both for the same model.
   */
  public Action action(String name, Consumer<String> notices) {
    SortedMap<String, Action> all = actions(notices);
    Optional<Action> found =
        Stream.concat(
                all.values().stream().filter(action -> isSame(action.name(), name)),
                all.values().stream().filter(action -> isSame(bySkill(action), name)))
            .findFirst();
    if (found.isEmpty()) {
      String hint = Suggestions.unknownKey(name, all.keySet()).replace("key", "action");
      throw new InvalidInputException(
          "action", "'" + name + "': " + hint + " 'taorun actions' lists them");
    }
    return found.get();
  }

  private static String bySkill(Action action) {
    return action.skill() + action.name().substring(action.name().indexOf('/'));
  }

  private static boolean isSame(String name, String other) {
    return name.replace('-', '_').equals(other.replace('-', '_'));
  }

  static Value read(Path file) {
    return TextFiles.parse(file, "");
  }
}
