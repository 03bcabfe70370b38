package dev.taorun.internal.jobfile;

import dev.taorun.internal.text.Suggestions;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns the keys of a job file into a {@link JobSpec}, noting each one that does not fit. */
public final class JobReader {
  /** A file with more problems than this is hardly a job file, and suggesting a key takes time. */
  private static final int MAX_PROBLEMS = 1000;

  private final JobSpec.Builder job = JobSpec.builder();
  private final List<Problem> problems = new ArrayList<>();
  private final Path baseDirectory;

  /** Holds the part of the job that could be read, and the problems with the rest. */
  public record Result(JobSpec job, List<Problem> problems) {}

  private JobReader(Path baseDirectory) {
    this.baseDirectory = baseDirectory;
  }

  /** Relative paths in the job are taken from the base directory. */
  public static Result read(Value.Mapping document, Path baseDirectory) {
    JobReader reader = new JobReader(baseDirectory);
    document.entries().forEach(reader::readKey);
    return new Result(reader.job.build(), List.copyOf(reader.problems));
  }

  static Set<String> knownKeys() {
    Set<String> known = new LinkedHashSet<>(JobKeys.ALL.stream().map(JobKey::name).toList());
    known.add(JobLayers.EXTENDS);
    return known;
  }

  private void readKey(String name, Value value) {
    if (problems.size() >= MAX_PROBLEMS || name.equals(JobLayers.EXTENDS)) {
      return;
    }
    JobKey key = JobKeys.find(name).orElse(null);
    if (key == null) {
      problems.add(Problem.of(name, Suggestions.unknownKey(name, knownKeys())));
    } else if (key.isMap() && value instanceof Value.Mapping map) {
      map.entries()
          .forEach(
              (entry, item) ->
                  set(key, name + "." + entry, new Value.Mapping(Map.of(entry, item))));
    } else if (!value.isNull()) {
      set(key, name, value);
    }
  }

  private void set(JobKey key, String field, Value value) {
    try {
      key.reader().accept(job, key.isPath() ? resolved(value) : value);
    } catch (IllegalArgumentException e) {
      problems.add(Problem.of(field, String.valueOf(e.getMessage())));
    }
  }

  private Value resolved(Value path) {
    return Value.of(baseDirectory.resolve(Values.text(path)).normalize().toString());
  }
}
