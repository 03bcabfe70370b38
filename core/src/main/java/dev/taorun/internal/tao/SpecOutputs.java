package dev.taorun.internal.tao;

import static java.util.stream.Collectors.toSet;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.tao.Action.Output.Role;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Output;
import dev.taorun.model.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Works out which outputs an action has with a given spec, and the {@link Route} of each. It does
 * no I/O.
 */
public final class SpecOutputs {
  private static final String RESULTS = "results_dir";
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{([\\w.\\[\\]]+)}");

  /** Limits how many references are followed, in case they form a cycle. */
  private static final int MAX_REFERENCES = 16;

  private static final int MAX_PATH_LENGTH = 4096;
  private static final int MAX_FOLDER_KEYS = 100;

  private final Value spec;
  private final Map<String, Action.Output> outputs = new LinkedHashMap<>();

  /** An output and its route. */
  public record Routed(Action.Output output, Route route) {}

  public SpecOutputs(Action action, Value spec) {
    this.spec = spec;
    List<String> folderKeys = action.outputs().isEmpty() ? List.of() : folderKeysOf(action);
    if (folderKeys.size() > MAX_FOLDER_KEYS) {
      throw new InvalidInputException(
          "spec", "names more than " + MAX_FOLDER_KEYS + " output folders; put them within one");
    }
    action.outputs().stream()
        .filter(output -> output.role() != Role.CACHE || !SpecTree.isUri(given(output.key())))
        .map(output -> isReplaced(output, folderKeys) ? asByProduct(output) : output)
        .forEach(output -> outputs.put(output.key(), output));
    folderKeys.forEach(key -> outputs.putIfAbsent(key, Action.Output.folder(key)));
  }

  public Set<String> keys() {
    return outputs.keySet();
  }

  public List<Routed> routes() {
    return outputs.values().stream()
        .map(output -> new Routed(output, routeOf(output, MAX_REFERENCES)))
        .toList();
  }

  /**
   * Returns the outputs at absolute paths that the job does not already declare. They keep their
   * paths, and are stored like the job's own outputs.
   */
  List<Output> atAbsolutePaths(JobSpec job) {
    List<String> paths =
        routes().stream()
            .flatMap(
                routed ->
                    routed.route() instanceof Route.AtPath at
                        ? Stream.of(routed.output().isFolder() ? asFolder(at.path()) : at.path())
                        : Stream.empty())
            .distinct()
            .toList();
    List<String> given = job.outputs().stream().map(output -> asFolder(output.path())).toList();
    return paths.stream()
        .filter(path -> given.stream().noneMatch(asFolder(path)::startsWith))
        .filter(
            path ->
                paths.stream()
                    .noneMatch(
                        outer ->
                            !outer.equals(path) && outer.endsWith("/") && path.startsWith(outer)))
        .map(path -> new Output(path, Optional.empty()))
        .toList();
  }

  private static String asFolder(String path) {
    return path.replaceFirst("(?<!/)/*+$", "/");
  }

  /** A key's name in the results. */
  public static String storedNameOf(String key) {
    return key.replaceAll("[^A-Za-z0-9]+", "_");
  }

  /** The extension of a path's last name, with its dot; empty if it has none. */
  public static String extensionOf(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return name.lastIndexOf('.') > 0 ? name.substring(name.lastIndexOf('.')) : "";
  }

  /**
   * Finds the output folders that the spec sets in the sections that the command reads. TAO prefers
   * them to its usual folder.
   */
  private List<String> folderKeysOf(Action action) {
    Set<String> sections =
        Stream.of(
                Stream.of(""),
                SpecKeys.sectionsOf(action.command()).stream(),
                action.resume().map(resume -> SpecKeys.parentOf(resume.key())).stream())
            .flatMap(some -> some)
            .collect(toSet());
    return SpecTree.texts(spec).keySet().stream()
        .filter(key -> sections.contains(SpecKeys.parentOf(key)))
        .filter(key -> SpecKeys.nameOf(key).matches(RESULTS + "|\\w*output_dir"))
        .filter(key -> !SpecTree.text(spec, key).orElse("").isEmpty())
        .toList();
  }

  /**
   * Whether a folder replaces this output file. For example, an export to Hugging Face's format is
   * given a folder and no file, and fills the folder.
   */
  private boolean isReplaced(Action.Output output, List<String> folderKeys) {
    return !output.isFolder()
        && given(output.key()).isEmpty()
        && folderKeys.stream()
            .filter(key -> key.endsWith("output_dir"))
            .anyMatch(key -> SpecKeys.parentOf(key).equals(SpecKeys.parentOf(output.key())));
  }

  private static Action.Output asByProduct(Action.Output output) {
    return new Action.Output(output.key(), output.extension(), Role.BY_PRODUCT);
  }

  private Route routeOf(Action.Output output, int references) {
    String key = output.key();
    String given = given(key);
    if (references == 0) {
      return new Route.Unknown();
    }
    if (given.isEmpty() && isSectionsResults(key)) {
      return new Route.Subfolder(routeOfKey(RESULTS, references - 1), SpecKeys.parentOf(key));
    }
    for (int left = references;
        left > 0 && given.contains("${") && given.length() <= MAX_PATH_LENGTH;
        left--) {
      Matcher first = REFERENCE.matcher(given);
      if (first.lookingAt() && holdsOutputs(first.group(1))) {
        Route owner = routeOfKey(first.group(1), references - 1);
        return owner instanceof Route.Unknown
            ? owner
            : new Route.Within(owner, given.substring(given.lastIndexOf('/') + 1));
      }
      given = expand(given);
    }
    if (given.contains("${")) {
      return given.startsWith("/") || given.startsWith("${")
          ? new Route.Unknown()
          : own(output, given);
    }
    return given.startsWith("/") ? new Route.AtPath(given) : own(output, given);
  }

  private static Route own(Action.Output output, String given) {
    String extension =
        output.isFolder() || extensionOf(given).isEmpty() ? output.extension() : extensionOf(given);
    return new Route.Own(
        storedNameOf(output.key()) + extension, Optional.of(given).filter(SpecTree::isUri));
  }

  private Route routeOfKey(String key, int references) {
    return routeOf(outputs.getOrDefault(key, Action.Output.folder(key)), references);
  }

  private boolean holdsOutputs(String key) {
    return outputs.containsKey(key) || (isSectionsResults(key) && given(key).isEmpty());
  }

  /**
   * Whether this is a key such as {@code train.results_dir}. If it is empty, TAO uses a folder
   * within {@code results_dir}.
   */
  private boolean isSectionsResults(String key) {
    return key.endsWith("." + RESULTS) && outputs.containsKey(RESULTS);
  }

  private String expand(String text) {
    return REFERENCE
        .matcher(text)
        .replaceFirst(
            reference ->
                Matcher.quoteReplacement(
                    SpecTree.get(spec, reference.group(1)).orElse(null)
                            instanceof Value.Scalar value
                        ? value.text()
                        : reference.group()));
  }

  private String given(String key) {
    return SpecTree.text(spec, key).filter(text -> !Placeholders.isBlank(text)).orElse("");
  }
}
