package dev.taorun.internal.jobfile;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Secrets;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes a job in the form that {@link JobReader} reads. */
public final class JobWriter {
  /**
   * Any other key is left out while it has its default. This set must not change: the receipts of
   * idempotent submits hold digests of what is written here.
   */
  private static final Set<String> ALWAYS_WRITTEN =
      Set.of(
          "gpu_count num_nodes retries resume_from secret_env secrets keep_logs launcher options"
              .split(" "));

  private JobWriter() {}

  /**
   * Writes the job without its secrets. Secret variables are listed by name under {@code
   * secret_env}, however they were given, so that the result can be submitted again with their
   * values in the environment.
   */
  public static Value.Mapping write(JobSpec job, Secrets secrets) {
    Map<String, String> plain = new LinkedHashMap<>(job.envVars());
    plain.keySet().removeAll(secrets.variables().keySet());
    Set<String> secretNames = new LinkedHashSet<>(job.secretEnv());
    secretNames.addAll(job.secrets().keySet());
    job.envVars().keySet().stream()
        .filter(name -> !plain.containsKey(name))
        .forEach(secretNames::add);

    JobSpec.Builder masked = job.toBuilder();
    job.command().map(secrets::mask).ifPresent(masked::command);
    job.spec().map(secrets::mask).map(Values::mapping).ifPresent(masked::spec);
    Map<String, Value> keys = new LinkedHashMap<>(writeWhole(masked.build()).entries());
    keys.keySet().removeAll(Set.of("secrets", "env_vars"));
    return Fields.of(new Value.Mapping(keys))
        .putTexts("env_vars", plain)
        .put("secret_env", Value.ofTexts(secretNames))
        .toValue();
  }

  /** Leaves out the keys that have their defaults, for a person to read. The job's size stays. */
  public static Value.Mapping concise(Value.Mapping keys) {
    Map<String, Value> kept = new LinkedHashMap<>(keys.entries());
    writeWhole(JobSpec.builder().build())
        .entries()
        .forEach(
            (key, usual) -> {
              if (!Set.of("gpu_count", "num_nodes").contains(key)) {
                kept.remove(key, usual);
              }
            });
    return new Value.Mapping(kept);
  }

  /** Writes the job with its secrets, so the result must never be stored or shown. */
  public static Value.Mapping writeWhole(JobSpec job) {
    JobSpec defaults = JobSpec.builder().build();
    Fields keys = Fields.create();
    for (JobKey key : JobKeys.ALL) {
      Optional<Value> value = key.writer().apply(job);
      if (ALWAYS_WRITTEN.contains(key.name()) || !value.equals(key.writer().apply(defaults))) {
        value.ifPresent(present -> keys.put(key.name(), present));
      }
    }
    return keys.toValue();
  }
}
