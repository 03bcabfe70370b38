package dev.taorun;

import static java.util.Objects.requireNonNull;

import dev.taorun.internal.jobfile.JobReader;
import dev.taorun.internal.jobfile.Overrides;
import dev.taorun.internal.text.Document;
import dev.taorun.internal.text.JsonText;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.internal.text.SyntaxException;
import dev.taorun.internal.text.TextFiles;
import dev.taorun.internal.text.YamlReader;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A job as the user wrote it: a YAML or JSON file, plus any overrides. It is immutable. {@link
 * Taorun#load} validates it and turns it into a {@link JobSpec}.
 */
public final class JobFile {
  private static final Path CURRENT_DIRECTORY = Path.of("").toAbsolutePath();

  private final Value.Mapping keys;
  private final Path baseDirectory;
  private final String sourceName;
  private final Map<String, Integer> lines;
  private final UnaryOperator<JobSpec> completion;

  private JobFile(
      Value.Mapping keys,
      Path baseDirectory,
      String sourceName,
      Map<String, Integer> lines,
      UnaryOperator<JobSpec> completion) {
    this.keys = keys;
    this.baseDirectory = baseDirectory;
    this.sourceName = sourceName;
    this.lines = lines;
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
    return new JobFile(keys, CURRENT_DIRECTORY, "", Map.of(), completion);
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
    Document document;
    try {
      document = json ? JsonText.read(text) : YamlReader.read(text);
    } catch (SyntaxException e) {
      throw malformed(sourceName, e.line(), String.valueOf(e.getMessage()));
    }
    if (document.root() instanceof Value.Mapping keys) {
      return new JobFile(
          keys, baseDirectory, sourceName, document.lines(), UnaryOperator.identity());
    }
    String found = document.root().isNull() ? "is empty" : "is not a map of keys";
    throw malformed(
        sourceName, 1, found + "; a job needs at least 'image: ...' and 'command: ...'");
  }

  private static InvalidInputException malformed(String sourceName, int line, String message) {
    return new InvalidInputException(List.of(new Problem("", message, sourceName + ":" + line)));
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
    Map<String, Integer> stillFromFile = new HashMap<>(lines);
    stillFromFile
        .keySet()
        .removeIf(path -> path.equals(dottedKey) || path.startsWith(dottedKey + "."));
    return new JobFile(
        Overrides.apply(keys, dottedKey, value),
        baseDirectory,
        sourceName,
        stillFromFile,
        completion);
  }

  /**
   * Overrides these keys with those of another job file. Maps are merged key by key; anything else
   * is replaced.
   */
  public JobFile with(JobFile changes) {
    return new JobFile(
        (Value.Mapping) SpecTree.merge(keys, changes.keys),
        baseDirectory,
        changes.sourceName,
        changes.lines,
        job -> completion.apply(changes.completion.apply(job)));
  }

  JobReader.Result interpret() {
    JobReader.Result read = JobReader.read(keys, baseDirectory);
    return new JobReader.Result(completion.apply(read.job()), read.problems());
  }

  /** Adds to a problem the file and line of its key, if they are known. */
  Problem locate(Problem problem) {
    Integer line = lines.get(problem.field());
    return line == null
        ? problem
        : new Problem(problem.field(), problem.message(), sourceName + ":" + line);
  }
}
