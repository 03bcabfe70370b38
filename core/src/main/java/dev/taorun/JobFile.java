package dev.taorun;

import static java.util.Objects.requireNonNull;

import dev.taorun.internal.jobfile.JobLayers;
import dev.taorun.internal.jobfile.JobReader;
import dev.taorun.internal.jobfile.Overrides;
import dev.taorun.internal.text.Document;
import dev.taorun.internal.text.JsonText;
import dev.taorun.internal.text.SpecMerge;
import dev.taorun.internal.text.TextFiles;
import dev.taorun.internal.text.YamlWriter;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A job as the user wrote it: a YAML or JSON file, plus any overrides. It is immutable. {@link
 * Taorun#load} validates it and turns it into a {@link JobSpec}.
 */
public final class JobFile {
  private static final Path CURRENT_DIRECTORY = Path.of("").toAbsolutePath();

  private final Value.Mapping keys;
  private final Path baseDirectory;
  private final Source source;

  /** Present for the keys of an earlier job, which hold what that job inherited already. */
  private final Optional<UnaryOperator<JobSpec>> completion;

  /**
   * The text that the keys came from.
   *
   * @param places the {@code file:line} of each key that has not been overridden
   * @param oddSpace the text's first no-break space
   */
  private record Source(Map<String, String> places, Optional<Problem> oddSpace) {
    static final Source NONE = new Source(Map.of(), Optional.empty());
  }

  private JobFile(
      Value.Mapping keys,
      Path baseDirectory,
      Source source,
      Optional<UnaryOperator<JobSpec>> completion) {
    this.keys = keys;
    this.baseDirectory = baseDirectory;
    this.source = source;
    this.completion = completion;
  }

  /** A job with no keys, to be filled by {@link #with}. */
  public static JobFile empty() {
    return new JobFile(Value.emptyMapping(), CURRENT_DIRECTORY, Source.NONE, Optional.empty());
  }

  /**
   * Creates a job file from an earlier job's keys. {@code completion} runs after all overrides, and
   * adds what the keys leave out, such as a resumed job's guessed secrets.
   */
  static JobFile of(Value.Mapping keys, UnaryOperator<JobSpec> completion) {
    return new JobFile(keys, CURRENT_DIRECTORY, Source.NONE, Optional.of(completion));
  }

  /**
   * Reads JSON if the name ends in {@code .json}, else YAML. Its {@code workdir} is relative to it.
   *
   * @throws InvalidInputException if the file cannot be read or is not well-formed
   */
  public static JobFile read(Path file) {
    return read(file, false);
  }

  /** As {@link #read}, for a file that lies under a job. Such a file may hold only comments. */
  static JobFile readBase(Path file) {
    return read(file, true);
  }

  private static JobFile read(Path file, boolean mayBeEmpty) {
    boolean json = file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    return parse(TextFiles.read(file), json, file.toString(), folder, mayBeEmpty);
  }

  /** As {@link #read}, with paths relative to the current directory. */
  public static JobFile parseYaml(String text) {
    return parse(text, false, "job", CURRENT_DIRECTORY, false);
  }

  /** As {@link #read}, with paths relative to the current directory. */
  public static JobFile parseJson(String text) {
    return parse(text, true, "job", CURRENT_DIRECTORY, false);
  }

  private static JobFile parse(
      String text, boolean json, String sourceName, Path baseDirectory, boolean mayBeEmpty) {
    Document document = Document.parse(text, json, "", sourceName);
    Optional<Problem> oddSpace = Document.oddSpaceIn(text, "", sourceName);
    if (document.root() instanceof Value.Mapping keys) {
      Map<String, String> places = new HashMap<>();
      document.lines().forEach((key, line) -> places.put(key, sourceName + ":" + line));
      return new JobFile(keys, baseDirectory, new Source(places, oddSpace), Optional.empty());
    }
    if (mayBeEmpty && document.root().isNull()) {
      return empty();
    }
    String found = document.root().isNull() ? "is empty" : "is not a map of keys";
    String message = found + "; a job needs at least 'image: ...' and 'command: ...'";
    throw new InvalidInputException(
        Stream.concat(oddSpace.stream(), Stream.of(new Problem("", message, sourceName + ":1")))
            .toList());
  }

  /**
   * Overrides a key with text from a command line, as {@code --set} does. Text in brackets or
   * braces is read as YAML, except within maps of text such as {@code env_vars}. A {@code workdir}
   * given here is relative to the current directory.
   */
  public JobFile with(String dottedKey, String text) {

    return with(dottedKey, Overrides.valueOf(dottedKey, text));
  }

  /** Overrides a key, such as {@code num_nodes} or {@code env_vars.NCCL_DEBUG}. */
  public JobFile with(String dottedKey, Value value) {
    Map<String, String> stillFromFile = new HashMap<>(source.places());
    stillFromFile
        .keySet()
        .removeIf(path -> path.equals(dottedKey) || path.startsWith(dottedKey + "."));
    return new JobFile(
        Overrides.apply(keys, dottedKey, value),
        baseDirectory,
        new Source(stillFromFile, source.oddSpace()),
        completion);
  }

  /**
   * Overrides these keys with those of another job file. Maps are merged key by key; anything else
   * is replaced.
   */
  public JobFile with(JobFile changes) {
    return new JobFile(
        new SpecMerge("", keys).overlay(changes.keys).result(),
        baseDirectory,
        changes.source,
        Stream.concat(changes.completion.stream(), completion.stream())
            .reduce((first, second) -> job -> second.apply(first.apply(job))));
  }

  /**
   * Writes the keys as YAML, which {@link #parseYaml} reads.
   *
   * @since 0.2.0
   */
  public String toYaml() {
    return YamlWriter.write(keys);
  }

  /**
   * Writes the keys as JSON, which {@link #parseJson} reads.
   *
   * @since 0.2.0
   */
  public String toJson() {
    return JsonText.write(keys);
  }

  boolean isOfEarlierJob() {
    return completion.isPresent();
  }

  /** The value of {@code extends}, which is a path from {@link #baseDirectory}. */
  Optional<Value> base() {
    return keys.get(JobLayers.EXTENDS);
  }

  Path baseDirectory() {
    return baseDirectory;
  }

  /**
   * The keys as they were written, before any validation.
   *
   * @since 0.2.0
   */
  public Value.Mapping keys() {
    return keys;
  }

  /**
   * Leaves out a top-level key.
   *
   * @since 0.2.0
   */
  public JobFile without(String key) {
    Map<String, Value> kept = new LinkedHashMap<>(keys.entries());
    kept.remove(key);
    return new JobFile(new Value.Mapping(kept), baseDirectory, source, completion);
  }

  /**
   * The map under a top-level key, as a file of its own whose keys keep their lines. It is empty if
   * the key holds no map.
   *
   * @since 0.2.0
   */
  public JobFile section(String key) {
    Map<String, String> places = new HashMap<>();
    source
        .places()
        .forEach(
            (path, place) -> {
              if (path.startsWith(key + ".")) {
                places.put(path.substring(key.length() + 1), place);
              }
            });
    Value.Mapping inner =
        keys.get(key).orElse(null) instanceof Value.Mapping map ? map : Value.emptyMapping();
    return new JobFile(inner, baseDirectory, new Source(places, Optional.empty()), completion);
  }

  /** Marks the keys as holding all that they inherit. */
  JobFile asWhole() {
    return new JobFile(
        without(JobLayers.EXTENDS).keys,
        baseDirectory,
        source,
        completion.or(() -> Optional.of(UnaryOperator.identity())));
  }

  /**
   * Lays these keys over those of a base, as {@code extends} does.
   *
   * @since 0.2.0
   */
  public JobFile over(JobFile base) {
    Map<String, String> places = new HashMap<>(base.source.places());
    places.keySet().removeAll(JobLayers.pathsIn(keys));
    places.putAll(source.places());
    return new JobFile(
        JobLayers.merge(JobLayers.anchored(base.keys, base.baseDirectory), keys),
        baseDirectory,
        new Source(places, source.oddSpace().or(base::oddSpace)),
        completion);
  }

  JobReader.Result interpret() {
    JobReader.Result read = JobReader.read(keys, baseDirectory);
    return new JobReader.Result(
        completion.map(complete -> complete.apply(read.job())).orElse(read.job()), read.problems());
  }

  /**
   * Adds to a problem the file and line of its key, if they are known.
   *
   * @since 0.2.0
   */
  public Problem locate(Problem problem) {
    String place = source.places().get(problem.field());
    return place == null ? problem : new Problem(problem.field(), problem.message(), place);
  }

  Optional<Problem> oddSpace() {
    return source.oddSpace();
  }
}
