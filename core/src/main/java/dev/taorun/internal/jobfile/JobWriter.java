package dev.taorun.internal.jobfile;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Secrets;
import dev.taorun.model.Command;
import dev.taorun.model.Durations;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Restore;
import dev.taorun.model.Value;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Writes a job in the schema that {@link JobReader} reads, less its secrets. */
public final class JobWriter {
  private JobWriter() {}

  /**
   * Secret variables are listed by name under {@code secret_env}, however they were given, so that
   * the result can be submitted again with their values in the environment.
   */
  public static Value.Mapping write(JobSpec job, Secrets secrets) {
    Map<String, String> plainVariables = new LinkedHashMap<>(job.envVars());
    plainVariables.keySet().removeAll(secrets.variables().keySet());
    Set<String> secretNames = new LinkedHashSet<>(job.secretEnv());
    secretNames.addAll(job.secrets().keySet());
    job.envVars().keySet().stream()
        .filter(secrets.variables()::containsKey)
        .forEach(secretNames::add);

    Map<String, String> outputs = new LinkedHashMap<>();
    job.outputs().forEach(output -> outputs.put(output.path(), output.uri().orElse("")));

    Fields fields = Fields.create().putText("name", job.name()).putText("image", job.image());
    job.command().ifPresent(command -> fields.put("command", command(command, secrets)));
    job.spec().ifPresent(spec -> fields.put("spec", secrets.mask(spec)));
    // Defaults are left out, so that a digest of a released job file stays what it was.
    if (job.restore() != Restore.MERGED) {
      fields.put("restore", job.restore().toString());
    }
    if (job.pruneOutputs()) {
      fields.put("prune_outputs", Value.of(true));
    }
    return fields
        .putText("action", job.action())
        .putText("spec_file", job.specFile().map(Path::toAbsolutePath))
        .putText("spec_format", job.specFormat())
        .putText("parent", job.parent())
        .put("gpu_count", job.gpuCount())
        .put("num_nodes", job.numNodes())
        .putText("cpu", job.cpu())
        .putText("memory", job.memory())
        .putText("disk", job.disk())
        .putText("shm_size", job.shmSize())
        .putText("timeout", job.timeout().map(Durations::format))
        .put("retries", job.retries())
        .put("resume_from", Value.ofTexts(job.resumeFrom()))
        .putText("input_cache", job.inputCache())
        .putTexts("env_vars", plainVariables)
        .put("secret_env", Value.ofTexts(secretNames))
        .putText("workdir", job.workdir().map(Path::toAbsolutePath))
        .putTexts("inputs", job.inputs())
        .putTexts("outputs", outputs)
        .putText("results_root", job.resultsRoot())
        .put("keep_logs", Value.of(job.keepLogs()))
        .putText("sync_interval", job.syncInterval().map(Durations::format))
        .putTexts("labels", job.labels())
        .putText("namespace", job.namespace())
        .putText("image_pull_secret", job.imagePullSecret())
        .putTexts("node_selector", job.nodeSelector())
        .putText("platform", job.platform())
        .put("launcher", job.launcher())
        .put("options", new Value.Mapping(new LinkedHashMap<>(job.options())))
        .toValue();
  }

  /** With its secrets, and so never to be stored or shown. */
  public static Value.Mapping writeWhole(JobSpec job) {
    Value.Mapping keys =
        write(job, new Secrets(Map.of()))
            .with("secret_env", Value.ofTexts(job.secretEnv()))
            .with("secrets", Value.ofTexts(job.secrets()));
    return job.spec().map(spec -> keys.with("spec", spec)).orElse(keys);
  }

  private static Value command(Command command, Secrets secrets) {
    if (command instanceof Command.Script script) {
      return Value.of(secrets.mask(script.text()));
    }
    return Value.ofTexts(
        ((Command.Arguments) command).values().stream().map(secrets::mask).toList());
  }
}
