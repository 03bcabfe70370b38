package dev.taorun.internal.protocol;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.taorun.model.Result;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Picks a model from a listing of a job's outputs, by the names that trainers give their files. The
 * client uses it to find a parent job's model, and the runner to find the job's own checkpoint. It
 * does no I/O.
 */
public final class ModelFiles {
  private static final Pattern STATE = Pattern.compile(CheckpointNames.TRAINING_STATE + "$");
  private static final Pattern SAFETENSORS = Pattern.compile(CheckpointNames.SAFETENSORS + "$");
  private static final Pattern CHECKPOINT = Pattern.compile(STATE + "|" + SAFETENSORS);
  private static final Pattern ONNX = Pattern.compile(CheckpointNames.ONNX + "$");
  private static final Pattern ENGINE = Pattern.compile(CheckpointNames.ENGINE + "$");
  private static final Pattern DIGITS = Pattern.compile("\\d+");

  private static final Set<String> NEWEST_WORDS = Set.of("latest", "last", "final");

  /** A file with one of these in its name holds weights, but no optimizer to continue with. */
  private static final Set<String> DERIVED_WORDS =
      Set.of("best", "student", "teacher", "ema", "pruned", "quantized");

  /**
   * A file that shows its whole folder to be one checkpoint: PyTorch's, DeepSpeed's or Hugging
   * Face's.
   */
  private static final Pattern PART_OF_FOLDER =
      Pattern.compile(
          ".+/(.+\\.distcp|.*_model_states\\.pt|trainer_state\\.json|adapter_config\\.json|model\\.safetensors\\.index\\.json)");

  private final Map<String, Long> sizes;
  private final Map<String, Set<String>> linksByTarget;

  /**
   * Prepares to pick from these files and links.
   *
   * @param sizes each file's size, by its path
   * @param links each link's target, relative to the link's folder, by the link's path
   */
  public ModelFiles(Map<String, Long> sizes, Map<String, String> links) {
    this.sizes = Map.copyOf(sizes);
    this.linksByTarget =
        links.entrySet().stream()
            .collect(
                groupingBy(
                    link -> resolve(link.getKey(), link.getValue()),
                    mapping(Map.Entry::getKey, toSet())));
  }

  /** Prepares to pick from the results that rank 0 has stored and not deleted. */
  public static ModelFiles ofFirstRank(List<Result> results, Map<String, String> links) {
    return new ModelFiles(
        results.stream()
            .filter(result -> !result.deleted() && !ResultsLayout.isOfLaterRank(result.path()))
            .collect(toMap(Result::path, Result::size)),
        links);
  }

  /**
   * Returns the newest checkpoint of a program of which nothing else is known. That is a file, or a
   * folder if the trainer saves one in several files.
   */
  public Optional<String> latest() {
    Set<String> saves =
        sizes.keySet().stream()
            .filter(this::marksItsFolder)
            .map(OutputPaths::folderOf)
            .collect(toSet());
    // A trainer may put its final model in the folder that holds all of its checkpoints.
    Set<String> around =
        saves.stream().flatMap(save -> OutputPaths.upFrom(save).skip(1)).collect(toSet());
    Stream<String> folders = saves.stream().filter(save -> !around.contains(save));
    Stream<String> loose =
        files(CHECKPOINT).filter(file -> OutputPaths.upFrom(file).noneMatch(saves::contains));
    List<String> all = Stream.concat(folders, loose).toList();
    return newest(all.stream().filter(ModelFiles::isWhole)).or(() -> newest(all.stream()));
  }

  private boolean marksItsFolder(String file) {
    return PART_OF_FOLDER.matcher(file).matches()
        || (file.endsWith("/model.safetensors")
            && isFile(OutputPaths.folderOf(file) + "/config.json"));
  }

  public boolean isFile(String path) {
    return sizes.containsKey(path);
  }

  /** Returns the path of the file or folder of this kind, if there is one. */
  public Optional<String> pick(ModelKind kind) {
    return switch (kind) {
      case TRAINING_STATE -> newest(files(STATE).filter(file -> isWhole(file) && !isEmpty(file)));
      case TRAINING_FOLDER -> newest(folders(STATE));
      case CHECKPOINT -> checkpoint();
      case WEIGHTS -> called("best").or(() -> called("student")).or(this::checkpoint);
      case TEACHER_WEIGHTS -> called("best").or(() -> called("teacher")).or(this::checkpoint);
      case PRUNED -> called("pruned").or(this::checkpoint);
      case MODEL_FOLDER ->
          newest(folders(SAFETENSORS).filter(this::isMarkedBest))
              .or(() -> newest(folders(SAFETENSORS)));
      case ONNX -> exported(ONNX);
      case ENGINE -> exported(ENGINE);
    };
  }

  /**
   * Whether the file needs other files in its folder. An exporter names those after the model:
   * {@code model.onnx} may come with {@code model_weights.bin} or {@code model.onnx.data}.
   */
  public boolean hasCompanions(String file) {
    String stem = file.substring(0, file.lastIndexOf('.'));
    Predicate<String> isCompanion =
        other -> !other.equals(file) && (other.startsWith(stem + "_") || other.startsWith(file));
    return file.contains("/") && sizes.keySet().stream().anyMatch(isCompanion);
  }

  /** Whether a link with "best" in its path points to this file or folder. */
  public boolean isMarkedBest(String path) {
    return linksTo(path).anyMatch(link -> wordsOf(link).contains("best"));
  }

  private Optional<String> checkpoint() {
    return newest(files(CHECKPOINT).filter(ModelFiles::isWhole))
        .or(() -> newest(files(CHECKPOINT)));
  }

  /**
   * Returns the newest checkpoint with this word in its name. Names with "ema" are skipped: such a
   * file holds a moving average of the weights, and is saved beside them under a longer name.
   */
  private Optional<String> called(String word) {
    return newest(
        files(CHECKPOINT)
            .filter(
                file ->
                    namesOf(file).anyMatch(name -> name.contains(word) && !name.contains("ema"))));
  }

  private Optional<String> exported(Pattern extension) {
    return newest(files(extension).filter(this::hasCompanions)).or(() -> newest(files(extension)));
  }

  private Stream<String> files(Pattern extension) {
    return sizes.keySet().stream().filter(extension.asPredicate());
  }

  /**
   * Returns the folders that directly hold files with this extension. A folder that has only some
   * of the file names of another one is left out, because it was still being written.
   */
  private Stream<String> folders(Pattern extension) {
    Set<String> folders =
        files(extension)
            .filter(file -> file.contains("/"))
            .map(OutputPaths::folderOf)
            .collect(toSet());
    Map<String, Set<String>> names =
        sizes.keySet().stream()
            .filter(file -> folders.contains(OutputPaths.folderOf(file)))
            .collect(groupingBy(OutputPaths::folderOf, mapping(OutputPaths::nameOf, toSet())));
    return names.entrySet().stream()
        .filter(
            folder ->
                names.values().stream()
                    .noneMatch(
                        other ->
                            other.size() > folder.getValue().size()
                                && other.containsAll(folder.getValue())))
        .map(Map.Entry::getKey);
  }

  private Optional<String> newest(Stream<String> paths) {
    Comparator<String> oldestFirst =
        comparing((String path) -> !isEmpty(path))
            .thenComparing(
                path -> namesOf(path).anyMatch(name -> !Collections.disjoint(name, NEWEST_WORDS)))
            .thenComparing(ModelFiles::numbersIn, Arrays::compare)
            .thenComparing(naturalOrder());
    return paths.max(oldestFirst);
  }

  private boolean isEmpty(String path) {
    return sizes.getOrDefault(path, 1L) == 0;
  }

  /** The words of the file's own name, and those of each link to it. */
  private Stream<Set<String>> namesOf(String path) {
    return Stream.concat(Stream.of(path), linksTo(path))
        .map(name -> wordsOf(OutputPaths.nameOf(name)));
  }

  private Stream<String> linksTo(String path) {
    return linksByTarget.getOrDefault(path, Set.of()).stream();
  }

  private static boolean isWhole(String file) {
    return Collections.disjoint(wordsOf(OutputPaths.nameOf(file)), DERIVED_WORDS);
  }

  private static Set<String> wordsOf(String text) {
    return Set.copyOf(List.of(text.toLowerCase(Locale.ROOT).split("[^a-z]+")));
  }

  private static BigInteger[] numbersIn(String path) {
    return DIGITS
        .matcher(path)
        .results()
        .map(digits -> new BigInteger(digits.group()))
        .toArray(BigInteger[]::new);
  }

  private static String resolve(String link, String target) {
    Deque<String> steps = new ArrayDeque<>();
    for (String step : (OutputPaths.folderOf(link) + "/" + target).split("/", -1)) {
      if (step.equals("..") && !steps.isEmpty()) {
        steps.removeLast();
      } else if (!step.isEmpty() && !step.equals(".")) {
        steps.addLast(step);
      }
    }
    return String.join("/", steps);
  }
}
