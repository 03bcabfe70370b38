package dev.taorun.model;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Describes a job to run, with one property for each key of a job file. It is immutable. It is
 * validated only when it is submitted, because what is valid depends on the installed plugins.
 */
public final class JobSpec {
  /** This is a private copy of the builder's values, so it never changes. */
  private final Keys keys;

  private JobSpec(Builder builder) {
    keys = builder.keys.copy();
  }

  public static Builder builder() {
    return new Builder(new Keys());
  }

  public Builder toBuilder() {
    return new Builder(keys.copy());
  }

  /** The prefix of the job's id. */
  public Optional<String> name() {
    return keys.name;
  }

  public Optional<String> image() {
    return keys.image;
  }

  public Optional<Command> command() {
    return keys.command;
  }

  /** An action of TAO's skill bank, such as {@code dino/train}, in place of image and command. */
  public Optional<String> action() {
    return keys.action;
  }

  /** The number of GPUs per node. The default is 1, and 0 asks for none. */
  public int gpuCount() {
    return keys.gpuCount;
  }

  public int numNodes() {
    return keys.numNodes;
  }

  /**
   * The CPU cores per node, such as {@code 4} or {@code 500m}. Memory, disk and shared memory are
   * per node too.
   */
  public Optional<String> cpu() {
    return keys.cpu;
  }

  public Optional<String> memory() {
    return keys.memory;
  }

  public Optional<String> disk() {
    return keys.disk;
  }

  public Optional<String> shmSize() {
    return keys.shmSize;
  }

  /** The longest that the command may run, counted from its start. */
  public Optional<Duration> timeout() {
    return keys.timeout;
  }

  public Map<String, String> envVars() {
    return Collections.unmodifiableMap(keys.envVars);
  }

  /** Names of secret variables whose values come from the submitter's environment. */
  public List<String> secretEnv() {
    return Collections.unmodifiableList(keys.secretEnv);
  }

  public Map<String, String> secrets() {
    return Collections.unmodifiableMap(keys.secrets);
  }

  /** A local folder that is shipped with the job; the command starts in it. */
  public Optional<Path> workdir() {
    return keys.workdir;
  }

  /** Maps each path at which the job finds an input to the URI of an object or a prefix. */
  public Map<String, String> inputs() {
    return Collections.unmodifiableMap(keys.inputs);
  }

  public List<Output> outputs() {
    return Collections.unmodifiableList(keys.outputs);
  }

  /** The URI under which each job gets a folder for its outputs and logs. */
  public Optional<String> resultsRoot() {
    return keys.resultsRoot;
  }

  /** Whether full logs are stored even if the job has no inputs or outputs. */
  public boolean keepLogs() {
    return keys.keepLogs;
  }

  /** How often changed outputs are uploaded while the job runs. */
  public Optional<Duration> syncInterval() {
    return keys.syncInterval;
  }

  /** A YAML or JSON file whose keys override the action's template. */
  public Optional<Path> specFile() {
    return keys.specFile;
  }

  /** Keys that override the spec file. The result is written to <code>{config_path}</code>. */
  public Optional<Value.Mapping> spec() {
    return keys.spec;
  }

  /**
   * The format in which the spec is written: yaml, toml or json. If it is empty, the action's
   * format is used, or yaml if there is none.
   */
  public Optional<String> specFormat() {
    return keys.specFormat;
  }

  /** An earlier job, whose checkpoint or model this one starts from. */
  public Optional<JobId> parent() {
    return keys.parent;
  }

  public Map<String, String> labels() {
    return Collections.unmodifiableMap(keys.labels);
  }

  public Optional<String> namespace() {
    return keys.namespace;
  }

  public Optional<String> imagePullSecret() {
    return keys.imagePullSecret;
  }

  public Map<String, String> nodeSelector() {
    return Collections.unmodifiableMap(keys.nodeSelector);
  }

  /** The id of the platform to run on. If it is empty, the facade's default is used. */
  public Optional<String> platform() {
    return keys.platform;
  }

  public String launcher() {
    return keys.launcher;
  }

  /** The plugins' options, by plugin id. Each plugin reads only its own block. */
  public Map<String, Value.Mapping> options() {
    return Collections.unmodifiableMap(keys.options);
  }

  /**
   * How many times the job may restart after losing a rank. A failure of the command itself is
   * never retried.
   */
  public int retries() {
    return keys.retries;
  }

  /**
   * The results folders of earlier jobs, whose outputs the job starts with. Where they overlap, the
   * later folder wins.
   */
  public List<String> resumeFrom() {
    return Collections.unmodifiableList(keys.resumeFrom);
  }

  /** The URI of a folder in which jobs share their downloaded inputs. */
  public Optional<String> inputCache() {
    return keys.inputCache;
  }

  /**
   * Whose files each rank gets back in a retry or a resume.
   *
   * @since 0.2.0
   */
  public Restore restore() {
    return keys.restore;
  }

  /**
   * Whether files that the job has deleted are deleted from the store, once no restore needs them.
   *
   * @since 0.2.0
   */
  public boolean pruneOutputs() {
    return keys.pruneOutputs;
  }

  /**
   * How long all ranks may go without printing or changing an output before the attempt is lost.
   *
   * @since 0.2.0
   */
  public Optional<Duration> stallTimeout() {
    return keys.stallTimeout;
  }

  /**
   * The least number of nodes on which an elastic job runs.
   *
   * @since 0.2.0
   */
  public Optional<Integer> minNodes() {
    return keys.minNodes;
  }

  /** Builds a {@link JobSpec}. */
  public static final class Builder {
    private final Keys keys;

    private Builder(Keys keys) {
      this.keys = keys;
    }

    public Builder name(String name) {
      keys.name = Optional.of(name);
      return this;
    }

    public Builder image(String image) {
      keys.image = Optional.of(image);
      return this;
    }

    public Builder command(Command command) {
      keys.command = Optional.of(command);
      return this;
    }

    public Builder action(String action) {
      keys.action = Optional.of(action);
      return this;
    }

    public Builder gpuCount(int gpuCount) {
      keys.gpuCount = gpuCount;
      return this;
    }

    public Builder numNodes(int numNodes) {
      keys.numNodes = numNodes;
      return this;
    }

    public Builder cpu(String cpu) {
      keys.cpu = Optional.of(cpu);
      return this;
    }

    public Builder memory(String memory) {
      keys.memory = Optional.of(memory);
      return this;
    }

    public Builder disk(String disk) {
      keys.disk = Optional.of(disk);
      return this;
    }

    public Builder shmSize(String shmSize) {
      keys.shmSize = Optional.of(shmSize);
      return this;
    }

    public Builder timeout(Duration timeout) {
      keys.timeout = Optional.of(timeout);
      return this;
    }

    public Builder envVar(String name, String value) {
      keys.envVars.put(requireNonNull(name), requireNonNull(value));
      return this;
    }

    public Builder secretEnv(String name) {
      keys.secretEnv.add(name);
      return this;
    }

    public Builder secret(String name, String value) {
      keys.secrets.put(requireNonNull(name), requireNonNull(value));
      return this;
    }

    public Builder workdir(Path workdir) {
      keys.workdir = Optional.of(workdir);
      return this;
    }

    public Builder input(String path, String uri) {
      keys.inputs.put(requireNonNull(path), requireNonNull(uri));
      return this;
    }

    public Builder output(Output output) {
      keys.outputs.add(output);
      return this;
    }

    public Builder resultsRoot(String resultsRoot) {
      keys.resultsRoot = Optional.of(resultsRoot);
      return this;
    }

    public Builder keepLogs(boolean keepLogs) {
      keys.keepLogs = keepLogs;
      return this;
    }

    public Builder syncInterval(Duration syncInterval) {
      keys.syncInterval = Optional.of(syncInterval);
      return this;
    }

    public Builder specFile(Path specFile) {
      keys.specFile = Optional.of(specFile);
      return this;
    }

    public Builder spec(Value.Mapping spec) {
      keys.spec = Optional.of(spec);
      return this;
    }

    public Builder specFormat(String specFormat) {
      keys.specFormat = Optional.of(specFormat);
      return this;
    }

    public Builder parent(JobId parent) {
      keys.parent = Optional.of(parent);
      return this;
    }

    public Builder label(String key, String value) {
      keys.labels.put(requireNonNull(key), requireNonNull(value));
      return this;
    }

    public Builder namespace(String namespace) {
      keys.namespace = Optional.of(namespace);
      return this;
    }

    public Builder imagePullSecret(String imagePullSecret) {
      keys.imagePullSecret = Optional.of(imagePullSecret);
      return this;
    }

    public Builder nodeSelector(String key, String value) {
      keys.nodeSelector.put(requireNonNull(key), requireNonNull(value));
      return this;
    }

    public Builder platform(String platform) {
      keys.platform = Optional.of(platform);
      return this;
    }

    public Builder launcher(String launcher) {
      keys.launcher = requireNonNull(launcher);
      return this;
    }

    public Builder options(String pluginId, Value.Mapping block) {
      keys.options.put(requireNonNull(pluginId), requireNonNull(block));
      return this;
    }

    public Builder retries(int retries) {
      keys.retries = retries;
      return this;
    }

    public Builder resumeFrom(String resultsDir) {
      keys.resumeFrom.add(resultsDir);
      return this;
    }

    public Builder inputCache(String uri) {
      keys.inputCache = Optional.of(uri);
      return this;
    }

    /**
     * Sets {@link JobSpec#restore}.
     *
     * @since 0.2.0
     */
    public Builder restore(Restore restore) {
      keys.restore = requireNonNull(restore);
      return this;
    }

    /**
     * Sets {@link JobSpec#pruneOutputs}.
     *
     * @since 0.2.0
     */
    public Builder pruneOutputs(boolean pruneOutputs) {
      keys.pruneOutputs = pruneOutputs;
      return this;
    }

    /**
     * Sets {@link JobSpec#stallTimeout}.
     *
     * @since 0.2.0
     */
    public Builder stallTimeout(Duration stallTimeout) {
      keys.stallTimeout = Optional.of(stallTimeout);
      return this;
    }

    /**
     * Sets {@link JobSpec#minNodes}.
     *
     * @since 0.2.0
     */
    public Builder minNodes(int minNodes) {
      keys.minNodes = Optional.of(minNodes);
      return this;
    }

    /** Sets the command to a script that bash runs. */
    public Builder command(String script) {
      return command(new Command.Script(script));
    }

    /** Sets the command to a program and its arguments, which no shell interprets. */
    public Builder command(List<String> arguments) {
      return command(new Command.Arguments(arguments));
    }

    /** Adds an output folder or file, to be stored under the results root. */
    public Builder output(String path) {
      return output(new Output(path, Optional.empty()));
    }

    /** Adds an output folder or file, to be stored at this URI. */
    public Builder output(String path, String uri) {
      return output(new Output(path, Optional.of(uri)));
    }

    /** Sets one key of a plugin's block. */
    public Builder option(String pluginId, String key, String value) {
      return options(
          pluginId,
          keys.options.getOrDefault(pluginId, Value.emptyMapping()).with(key, Value.of(value)));
    }

    public JobSpec build() {
      return new JobSpec(this);
    }
  }

  /** The values behind a job and its builder, with their defaults. */
  private static final class Keys implements Cloneable {
    Optional<String> name = Optional.empty();
    Optional<String> image = Optional.empty();
    Optional<Command> command = Optional.empty();
    Optional<String> action = Optional.empty();
    int gpuCount = 1;
    int numNodes = 1;
    Optional<Integer> minNodes = Optional.empty();
    Optional<String> cpu = Optional.empty();
    Optional<String> memory = Optional.empty();
    Optional<String> disk = Optional.empty();
    Optional<String> shmSize = Optional.empty();
    Optional<Duration> timeout = Optional.empty();
    Optional<Duration> stallTimeout = Optional.empty();
    Map<String, String> envVars = new LinkedHashMap<>();
    List<String> secretEnv = new ArrayList<>();
    Map<String, String> secrets = new LinkedHashMap<>();
    Optional<Path> workdir = Optional.empty();
    Map<String, String> inputs = new LinkedHashMap<>();
    List<Output> outputs = new ArrayList<>();
    Optional<String> resultsRoot = Optional.empty();
    boolean keepLogs;
    Optional<Duration> syncInterval = Optional.empty();
    Optional<Path> specFile = Optional.empty();
    Optional<Value.Mapping> spec = Optional.empty();
    Optional<String> specFormat = Optional.empty();
    Optional<JobId> parent = Optional.empty();
    Map<String, String> labels = new LinkedHashMap<>();
    Optional<String> namespace = Optional.empty();
    Optional<String> imagePullSecret = Optional.empty();
    Map<String, String> nodeSelector = new LinkedHashMap<>();
    Optional<String> platform = Optional.empty();
    String launcher = "torchrun";
    Map<String, Value.Mapping> options = new LinkedHashMap<>();
    int retries;
    List<String> resumeFrom = new ArrayList<>();
    Optional<String> inputCache = Optional.empty();
    Restore restore = Restore.MERGED;
    boolean pruneOutputs;

    /**
     * Makes a deep copy. Cloning copies every field, so a new key needs a line here only if it is a
     * collection.
     */
    Keys copy() {
      try {
        Keys copy = (Keys) clone();
        copy.envVars = new LinkedHashMap<>(envVars);
        copy.secretEnv = new ArrayList<>(secretEnv);
        copy.secrets = new LinkedHashMap<>(secrets);
        copy.inputs = new LinkedHashMap<>(inputs);
        copy.outputs = new ArrayList<>(outputs);
        copy.labels = new LinkedHashMap<>(labels);
        copy.nodeSelector = new LinkedHashMap<>(nodeSelector);
        copy.options = new LinkedHashMap<>(options);
        copy.resumeFrom = new ArrayList<>(resumeFrom);
        return copy;
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }
}
