package dev.taorun.internal.jobfile;

import static dev.taorun.internal.jobfile.JobKey.defaulted;
import static dev.taorun.internal.jobfile.JobKey.list;
import static dev.taorun.internal.jobfile.JobKey.map;
import static dev.taorun.internal.jobfile.JobKey.optional;
import static dev.taorun.internal.jobfile.KeyType.COMMAND;
import static dev.taorun.internal.jobfile.KeyType.DURATION;
import static dev.taorun.internal.jobfile.KeyType.FLAG;
import static dev.taorun.internal.jobfile.KeyType.INTEGER;
import static dev.taorun.internal.jobfile.KeyType.OUTPUTS;
import static dev.taorun.internal.jobfile.KeyType.PATH;
import static dev.taorun.internal.jobfile.KeyType.PLUGIN_BLOCK;
import static dev.taorun.internal.jobfile.KeyType.SIZE;
import static dev.taorun.internal.jobfile.KeyType.TEXT;
import static dev.taorun.internal.jobfile.KeyType.TEXTS;
import static dev.taorun.internal.jobfile.KeyType.TEXT_ENTRY;
import static dev.taorun.internal.jobfile.KeyType.TREE;

import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobSpec.Builder;
import dev.taorun.model.Restore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Every key of a job file. Reading, writing, {@code --set} and the JSON Schema all go by this
 * table, so a new key needs only its accessor and setter in {@link JobSpec}, and a row here.
 */
@SuppressWarnings("BadImport") // The short name Builder keeps the rows readable.
final class JobKeys {
  private static final KeyType<String> SPEC_FORMAT = TEXT.as("enum: [yaml, toml, json]");
  private static final KeyType<JobId> JOB_ID = TEXT.mapped(JobId::new, JobId::toString);
  private static final KeyType<Integer> NODES = INTEGER.with("minimum: 1, maximum: 10000");
  private static final KeyType<Integer> RETRIES = INTEGER.with("minimum: 0, maximum: 100");
  private static final KeyType<Restore> RESTORE =
      TEXT.as("enum: [merged, own, rank0]").mapped(Restore::parse, Restore::toString);
  private static final KeyType<String> URI_ENTRY =
      TEXT.as("type: object, additionalProperties: {type: string}");
  private static final KeyType<Duration> INTERVAL = DURATION.with("default: 30s");
  private static final KeyType<String> PLATFORM = TEXT.with("default: kubernetes");

  static final List<JobKey> ALL =
      List.of(
          optional("name", TEXT, JobSpec::name, Builder::name).means("The start of the job's id"),
          optional("image", TEXT, JobSpec::image, Builder::image).means("The container image"),
          optional("command", COMMAND, JobSpec::command, Builder::command)
              .means("Text for bash, or a list of arguments that no shell reads"),
          optional("action", TEXT, JobSpec::action, Builder::action)
              .means(
                  "An action of TAO's skill bank, such as dino/train, in place of image and command"),
          optional("spec", TREE, JobSpec::spec, Builder::spec)
              .means("Laid over the action's template and spec_file, and written to {config_path}"),
          optional("spec_file", PATH, JobSpec::specFile, Builder::specFile)
              .means("A YAML or JSON file that is laid over the action's template"),
          optional("spec_format", SPEC_FORMAT, JobSpec::specFormat, Builder::specFormat)
              .means("How the spec is written"),
          optional("parent", JOB_ID, JobSpec::parent, Builder::parent)
              .means("An earlier job whose checkpoint or model this one starts from"),
          defaulted("gpu_count", INTEGER.with("minimum: 0"), JobSpec::gpuCount, Builder::gpuCount)
              .means("GPUs per node"),
          defaulted("num_nodes", NODES, JobSpec::numNodes, Builder::numNodes)
              .means("The number of nodes"),
          optional("min_nodes", NODES, JobSpec::minNodes, Builder::minNodes)
              .means("The least number of nodes with which the job runs while others are missing"),
          optional("cpu", TEXT.as("type: [string, number]"), JobSpec::cpu, Builder::cpu)
              .means("Cores per node, such as 32 or 500m"),
          optional("memory", SIZE, JobSpec::memory, Builder::memory)
              .means("Memory per node, such as 200Gi"),
          optional("disk", SIZE, JobSpec::disk, Builder::disk)
              .means("Disk per node, such as 500Gi"),
          optional("shm_size", SIZE, JobSpec::shmSize, Builder::shmSize)
              .means("The size of /dev/shm, such as 16Gi"),
          optional("timeout", DURATION, JobSpec::timeout, Builder::timeout)
              .means("The longest that the command may run in one attempt, such as 12h"),
          optional("stall_timeout", DURATION, JobSpec::stallTimeout, Builder::stallTimeout)
              .means(
                  "How long all ranks may go without printing or changing an output, such as 20m"),
          defaulted("retries", RETRIES, JobSpec::retries, Builder::retries)
              .means("How often to start again after the loss of a rank or a node"),
          list("resume_from", TEXTS, JobSpec::resumeFrom, Builder::resumeFrom)
              .means("The results folders of earlier jobs whose outputs are restored first"),
          defaulted("restore", RESTORE, JobSpec::restore, Builder::restore)
              .means("Whose files each rank gets back in a retry or a resume"),
          defaulted("prune_outputs", FLAG, JobSpec::pruneOutputs, Builder::pruneOutputs)
              .means("Delete from the store what the job has deleted"),
          map("env_vars", TEXT_ENTRY, JobSpec::envVars, Builder::envVar)
              .means("Variables for the job"),
          list("secret_env", TEXTS, JobSpec::secretEnv, Builder::secretEnv)
              .means(
                  "Names of secret variables whose values come from the submitter's environment"),
          map("secrets", TEXT_ENTRY, JobSpec::secrets, Builder::secret)
              .means("Secret variables with their values"),
          optional("workdir", PATH, JobSpec::workdir, Builder::workdir)
              .means("A local folder that is shipped with the job"),
          map("inputs", URI_ENTRY, JobSpec::inputs, Builder::input)
              .means("A map from a path in the job to a URI"),
          list("outputs", OUTPUTS, JobSpec::outputs, Builder::output)
              .means("Paths to store, or a map from path to URI"),
          optional("results_root", TEXT, JobSpec::resultsRoot, Builder::resultsRoot)
              .means("The URI under which each job gets a folder"),
          optional("input_cache", TEXT, JobSpec::inputCache, Builder::inputCache)
              .means("The URI of a folder in which jobs share downloaded inputs"),
          defaulted("keep_logs", FLAG, JobSpec::keepLogs, Builder::keepLogs)
              .means("Store full logs although the job has no outputs"),
          optional("sync_interval", INTERVAL, JobSpec::syncInterval, Builder::syncInterval)
              .means("How often changed outputs are uploaded"),
          map("labels", TEXT_ENTRY, JobSpec::labels, Builder::label)
              .means("Labels to list jobs by"),
          optional("namespace", TEXT, JobSpec::namespace, Builder::namespace)
              .means("The namespace, on a platform that has them"),
          optional("image_pull_secret", TEXT, JobSpec::imagePullSecret, Builder::imagePullSecret)
              .means("The name of a pull secret in the namespace"),
          map("node_selector", TEXT_ENTRY, JobSpec::nodeSelector, Builder::nodeSelector)
              .means("Labels that the nodes must have"),
          optional("platform", PLATFORM, JobSpec::platform, Builder::platform)
              .means("Where the job runs"),
          defaulted("launcher", TEXT, JobSpec::launcher, Builder::launcher)
              .means("What sets the rendezvous variables, or none"),
          map("options", PLUGIN_BLOCK, JobSpec::options, Builder::options)
              .means("One block per plugin"));

  private JobKeys() {}

  static Optional<JobKey> find(String name) {
    return ALL.stream().filter(key -> key.name().equals(name)).findFirst();
  }
}
