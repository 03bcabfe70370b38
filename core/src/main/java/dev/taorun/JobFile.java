package dev.taorun;

import static java.util.Objects.requireNonNull;

import dev.taorun.internal.jobfile.JobReader;
import dev.taorun.internal.jobfile.Overrides;
import dev.taorun.internal.text.Document;
import dev.taorun.internal.text.SpecMerge;
import dev.taorun.internal.text.TextFiles;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import java.nio.file.Path;
import java.util.HashMap;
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
  private final UnaryOperator<JobSpec> completion;

  /**
   * The text that the keys came from.
   *
   * @param lines the line of each key that has not been overridden
   * @param oddSpace the text's first no-break space
   */
  private record Source(String name, Map<String, Integer> lines, Optional<Problem> oddSpace) {
    static final Source NONE = new Source("", Map.of(), Optional.empty());
  }

  private JobFile(
      Value.Mapping keys, Path baseDirectory, Source source, UnaryOperator<JobSpec> completion) {
    this.keys = keys;
    this.baseDirectory = baseDirectory;
    this.source = source;
    this.completion = completion;
  }

  /** A job with no keys, to be filled by {@link #with}. */
  public static JobFile empty() {
    return of(Value.emptyMapping(), UnaryOperator.identity());
  }

  /**
   * Creates a job file from keys. {@code completion} runs after all overrides, and adds what the
   * keys leave out, such as a resumed job's guessed secrets.
   */
  static JobFile of(Value.Mapping keys, UnaryOperator<JobSpec> completion) {
    return new JobFile(keys, CURRENT_DIRECTORY, Source.NONE, completion);
  }

  /**
   * Reads JSON if the name ends in {@code .json}, else YAML. Its {@code workdir} is relative to it.
   *
   * @throws InvalidInputException if the file cannot be read or is not well-formed
   */
  public static JobFile read(Path file) {
    boolean json = file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
    String text = TextFiles.read(file);
    return parse(text, json, file.toString(), requireNonNull(file.toAbsolutePath().getParent()));
  }

  /** As {@link #read}, with paths relative to the current directory. */
  public static JobFile parseYaml(String text) {
    return parse(text, false, "job", CURRENT_DIRECTORY);
  }

  /** As {@link #read}, with paths relative to the current directory. */
  public static JobFile parseJson(String text) {
    return parse(text, true, "job", CURRENT_DIRECTORY);
  }

  private static JobFile parse(String text, boolean json, String sourceName, Path baseDirectory) {
    Document document = Document.parse(text, json, "", sourceName);
    Optional<Problem> oddSpace = Document.oddSpaceIn(text, "", sourceName);
    if (document.root() instanceof Value.Mapping keys) {
      Source source = new Source(sourceName, document.lines(), oddSpace);
      return new JobFile(keys, baseDirectory, source, UnaryOperator.identity());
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
    Map<String, Integer> stillFromFile = new HashMap<>(source.lines());
    stillFromFile
        .keySet()
        .removeIf(path -> path.equals(dottedKey) || path.startsWith(dottedKey + "."));
    return new JobFile(
        Overrides.apply(keys, dottedKey, value),
        baseDirectory,
        new Source(source.name(), stillFromFile, source.oddSpace()),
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
        job -> completion.apply(changes.completion.apply(job)));
  }

  JobReader.Result interpret() {
    JobReader.Result read = JobReader.read(keys, baseDirectory);
    return new JobReader.Result(completion.apply(read.job()), read.problems());
  }

  /** Adds to a problem the file and line of its key, if they are known. */
  Problem locate(Problem problem) {
    Integer line = source.lines().get(problem.field());
    return line == null
        ? problem
        : new Problem(problem.field(), problem.message(), source.name() + ":" + line);
  }

  Optional<Problem> oddSpace() {
    return source.oddSpace();
  }
}
