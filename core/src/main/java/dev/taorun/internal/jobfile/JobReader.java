package dev.taorun.internal.jobfile;

import dev.taorun.internal.text.Suggestions;
import dev.taorun.model.Command;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Output;
import dev.taorun.model.Problem;
import dev.taorun.model.Restore;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** The schema of a job file: turns its keys into a {@link JobSpec}, noting what does not fit. */
public final class JobReader {
  /** Keys that map free names, which may hold dots, to text. */
  public static final Set<String> TEXT_MAPS =
      Set.of("env_vars", "secrets", "labels", "node_selector", "inputs", "outputs");

  private final JobSpec.Builder job = JobSpec.builder();
  private final List<Problem> problems = new ArrayList<>();
  private final Map<String, Consumer<Value>> keys = new LinkedHashMap<>();

  /** The job as far as it could be read, and why the rest could not. */
  public record Result(JobSpec job, List<Problem> problems) {}

  private JobReader(Path baseDirectory) {
    key("name", Values::text, job::name);
    key("image", Values::text, job::image);
    key("command", JobReader::command, job::command);
    key("action", Values::text, job::action);
    key("spec_file", Values::text, file -> job.specFile(baseDirectory.resolve(file).normalize()));
    key("spec", Values::mapping, job::spec);
    key("spec_format", Values::text, job::specFormat);
    key("parent", value -> new JobId(Values.text(value)), job::parent);
    key("gpu_count", Values::integer, job::gpuCount);
    key("num_nodes", Values::integer, job::numNodes);
    key("cpu", Values::text, job::cpu);
    key("memory", Values::text, job::memory);
    key("disk", Values::text, job::disk);
    key("shm_size", Values::text, job::shmSize);
    key("timeout", Values::duration, job::timeout);
    key("retries", Values::integer, job::retries);
    key("resume_from", JobReader::oneOrMany, folders -> folders.forEach(job::resumeFrom));
    key("restore", value -> Restore.parse(Values.text(value)), job::restore);
    key("prune_outputs", Values::flag, job::pruneOutputs);
    key("input_cache", Values::text, job::inputCache);
    mapKey("env_vars", Values::text, job::envVar);
    key("secret_env", JobReader::oneOrMany, names -> names.forEach(job::secretEnv));
    mapKey("secrets", Values::text, job::secret);
    key("workdir", Values::text, folder -> job.workdir(baseDirectory.resolve(folder).normalize()));
    mapKey("inputs", Values::text, job::input);
    key("outputs", JobReader::outputs, outputs -> outputs.forEach(job::output));
    key("results_root", Values::text, job::resultsRoot);
    key("keep_logs", Values::flag, job::keepLogs);
    key("sync_interval", Values::duration, job::syncInterval);
    mapKey("labels", Values::text, job::label);
    key("namespace", Values::text, job::namespace);
    key("image_pull_secret", Values::text, job::imagePullSecret);
    mapKey("node_selector", Values::text, job::nodeSelector);
    key("platform", Values::text, job::platform);
    key("launcher", Values::text, job::launcher);
    mapKey(
        "options",
        block -> block.isNull() ? Value.emptyMapping() : Values.mapping(block),
        job::options);
  }

  /** Relative paths in the job are taken from the base directory. */
  public static Result read(Value.Mapping document, Path baseDirectory) {
    JobReader reader = new JobReader(baseDirectory);
    document.entries().forEach(reader::readKey);
    return new Result(reader.job.build(), List.copyOf(reader.problems));
  }

  static Set<String> knownKeys() {
    return new JobReader(Path.of("")).keys.keySet();
  }

  private void readKey(String key, Value value) {
    Consumer<Value> reader = keys.get(key);
    if (reader == null) {
      problems.add(Problem.of(key, Suggestions.unknownKey(key, keys.keySet())));
    } else if (!value.isNull()) {
      attempt(key, () -> reader.accept(value));
    }
  }

  private <T> void key(String name, Function<Value, T> parser, Consumer<T> setter) {
    keys.put(name, value -> setter.accept(parser.apply(value)));
  }

  private <T> void mapKey(String name, Function<Value, T> parser, BiConsumer<String, T> setter) {
    keys.put(name, map -> readEntries(name, map, parser, setter));
  }

  private <T> void readEntries(
      String name, Value map, Function<Value, T> parser, BiConsumer<String, T> setter) {
    Values.mapping(map)
        .entries()
        .forEach(
            (key, value) ->
                attempt(name + "." + key, () -> setter.accept(key, parser.apply(value))));
  }

  private void attempt(String field, Runnable reading) {
    try {
      reading.run();
    } catch (IllegalArgumentException e) {
      problems.add(Problem.of(field, String.valueOf(e.getMessage())));
    }
  }

  private static Command command(Value value) {
    return value instanceof Value.Sequence
        ? new Command.Arguments(Values.texts(value))
        : new Command.Script(Values.text(value));
  }

  /** A list of paths, or a map from path to URI in which a URI may be left out. */
  private static List<Output> outputs(Value value) {
    if (value instanceof Value.Mapping map) {
      return map.entries().keySet().stream()
          .map(
              path ->
                  new Output(path, map.get(path).map(Values::text).filter(uri -> !uri.isEmpty())))
          .toList();
    }
    return oneOrMany(value).stream().map(path -> new Output(path, Optional.empty())).toList();
  }

  private static List<String> oneOrMany(Value value) {
    return value instanceof Value.Scalar one ? List.of(one.text()) : Values.texts(value);
  }
}
