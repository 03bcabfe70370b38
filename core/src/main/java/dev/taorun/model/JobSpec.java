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
 * What to run: the Java form of a job file, key for key. Immutable. It is validated when it is
 * submitted, because what is valid depends on the installed plugins.
 */
public final class JobSpec {
  /** A copy that nobody else holds, and so never changes. */
  private final Builder keys;

  private JobSpec(Builder builder) {
    keys = builder.copy();
  }

  public static Builder builder() {
    return new Builder();
  }

  public Builder toBuilder() {
    return keys.copy();
  }

  /** The start of the id. */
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

  /** GPUs per node: 1 unless set; 0 asks for none. */
  public int gpuCount() {
    return keys.gpuCount;
  }

  public int numNodes() {
    return keys.numNodes;
  }

  /** Per node, as a Kubernetes quantity; so are memory, disk and shared memory. */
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

  /** Counted from the command's start. */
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

  /** The URI of an object or a prefix, by the path at which the job finds it. */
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

  /** A YAML or JSON file that is laid over the action's template. */
  public Optional<Path> specFile() {
    return keys.specFile;
  }

  /** Laid over the spec file. The result is written to <code>{config_path}</code>. */
  public Optional<Value.Mapping> spec() {
    return keys.spec;
  }

  /** yaml, toml or json; empty for the action's, else yaml. */
  public Optional<String> specFormat() {
    return keys.specFormat;
  }

  /** An earlier job, whose checkpoint or model the action starts from. */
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

  /** A platform's id; empty for the facade's default. */
  public Optional<String> platform() {
    return keys.platform;
  }

  public String launcher() {
    return keys.launcher;
  }

  /** One block per plugin id, which that plugin alone reads. */
  public Map<String, Value.Mapping> options() {
    return Collections.unmodifiableMap(keys.options);
  }

  /**
   * How often the job may start again after the loss of a rank. Its own failures are never retried.
   */
  public int retries() {
    return keys.retries;
  }

  /** The results folders of earlier jobs, whose outputs the job starts with. A later one wins. */
  public List<String> resumeFrom() {
    return Collections.unmodifiableList(keys.resumeFrom);
  }

  /** The URI of a folder in which jobs share their downloaded inputs. */
  public Optional<String> inputCache() {
    return keys.inputCache;
  }

  /** Builds a {@link JobSpec}. */
  public static final class Builder {
    private Optional<String> name = Optional.empty();
    private Optional<String> image = Optional.empty();
    private Optional<Command> command = Optional.empty();
    private Optional<String> action = Optional.empty();
    private int gpuCount = 1;
    private int numNodes = 1;
    private Optional<String> cpu = Optional.empty();
    private Optional<String> memory = Optional.empty();
    private Optional<String> disk = Optional.empty();
    private Optional<String> shmSize = Optional.empty();
    private Optional<Duration> timeout = Optional.empty();
    private final Map<String, String> envVars = new LinkedHashMap<>();
    private final List<String> secretEnv = new ArrayList<>();
    private final Map<String, String> secrets = new LinkedHashMap<>();
    private Optional<Path> workdir = Optional.empty();
    private final Map<String, String> inputs = new LinkedHashMap<>();
    private final List<Output> outputs = new ArrayList<>();
    private Optional<String> resultsRoot = Optional.empty();
    private boolean keepLogs;
    private Optional<Duration> syncInterval = Optional.empty();
    private Optional<Path> specFile = Optional.empty();
    private Optional<Value.Mapping> spec = Optional.empty();
    private Optional<String> specFormat = Optional.empty();
    private Optional<JobId> parent = Optional.empty();
    private final Map<String, String> labels = new LinkedHashMap<>();
    private Optional<String> namespace = Optional.empty();
    private Optional<String> imagePullSecret = Optional.empty();
    private final Map<String, String> nodeSelector = new LinkedHashMap<>();
    private Optional<String> platform = Optional.empty();
    private String launcher = "torchrun";
    private final Map<String, Value.Mapping> options = new LinkedHashMap<>();
    private int retries;
    private final List<String> resumeFrom = new ArrayList<>();
    private Optional<String> inputCache = Optional.empty();

    private Builder() {}

    private Builder copy() {
      Builder copy = new Builder();
      copy.name = name;
      copy.image = image;
      copy.command = command;
      copy.action = action;
      copy.gpuCount = gpuCount;
      copy.numNodes = numNodes;
      copy.cpu = cpu;
      copy.memory = memory;
      copy.disk = disk;
      copy.shmSize = shmSize;
      copy.timeout = timeout;
      copy.envVars.putAll(envVars);
      copy.secretEnv.addAll(secretEnv);
      copy.secrets.putAll(secrets);
      copy.workdir = workdir;
      copy.inputs.putAll(inputs);
      copy.outputs.addAll(outputs);
      copy.resultsRoot = resultsRoot;
      copy.keepLogs = keepLogs;
      copy.syncInterval = syncInterval;
      copy.specFile = specFile;
      copy.spec = spec;
      copy.specFormat = specFormat;
      copy.parent = parent;
      copy.labels.putAll(labels);
      copy.namespace = namespace;
      copy.imagePullSecret = imagePullSecret;
      copy.nodeSelector.putAll(nodeSelector);
      copy.platform = platform;
      copy.launcher = launcher;
      copy.options.putAll(options);
      copy.retries = retries;
      copy.resumeFrom.addAll(resumeFrom);
      copy.inputCache = inputCache;
      return copy;
    }

    public Builder name(String name) {
      this.name = Optional.of(name);
      return this;
    }

    public Builder image(String image) {
      this.image = Optional.of(image);
      return this;
    }

    public Builder command(Command command) {
      this.command = Optional.of(command);
      return this;
    }

    public Builder action(String action) {
      this.action = Optional.of(action);
      return this;
    }

    public Builder gpuCount(int gpuCount) {
      this.gpuCount = gpuCount;
      return this;
    }

    public Builder numNodes(int numNodes) {
      this.numNodes = numNodes;
      return this;
    }

    public Builder cpu(String cpu) {
      this.cpu = Optional.of(cpu);
      return this;
    }

    public Builder memory(String memory) {
      this.memory = Optional.of(memory);
      return this;
    }

    public Builder disk(String disk) {
      this.disk = Optional.of(disk);
      return this;
    }

    public Builder shmSize(String shmSize) {
      this.shmSize = Optional.of(shmSize);
      return this;
    }

    public Builder timeout(Duration timeout) {
      this.timeout = Optional.of(timeout);
      return this;
    }

    public Builder envVar(String name, String value) {
      envVars.put(requireNonNull(name), requireNonNull(value));
      return this;
    }

    public Builder secretEnv(String name) {
      this.secretEnv.add(name);
      return this;
    }

    public Builder secret(String name, String value) {
      secrets.put(requireNonNull(name), requireNonNull(value));
      return this;
    }

    public Builder workdir(Path workdir) {
      this.workdir = Optional.of(workdir);
      return this;
    }

    public Builder input(String path, String uri) {
      inputs.put(requireNonNull(path), requireNonNull(uri));
      return this;
    }

    public Builder output(Output output) {
      this.outputs.add(output);
      return this;
    }

    public Builder resultsRoot(String resultsRoot) {
      this.resultsRoot = Optional.of(resultsRoot);
      return this;
    }

    public Builder keepLogs(boolean keepLogs) {
      this.keepLogs = keepLogs;
      return this;
    }

    public Builder syncInterval(Duration syncInterval) {
      this.syncInterval = Optional.of(syncInterval);
      return this;
    }

    public Builder specFile(Path specFile) {
      this.specFile = Optional.of(specFile);
      return this;
    }

    public Builder spec(Value.Mapping spec) {
      this.spec = Optional.of(spec);
      return this;
    }

    public Builder specFormat(String specFormat) {
      this.specFormat = Optional.of(specFormat);
      return this;
    }

    public Builder parent(JobId parent) {
      this.parent = Optional.of(parent);
      return this;
    }

    public Builder label(String key, String value) {
      labels.put(requireNonNull(key), requireNonNull(value));
      return this;
    }

    public Builder namespace(String namespace) {
      this.namespace = Optional.of(namespace);
      return this;
    }

    public Builder imagePullSecret(String imagePullSecret) {
      this.imagePullSecret = Optional.of(imagePullSecret);
      return this;
    }

    public Builder nodeSelector(String key, String value) {
      nodeSelector.put(requireNonNull(key), requireNonNull(value));
      return this;
    }

    public Builder platform(String platform) {
      this.platform = Optional.of(platform);
      return this;
    }

    public Builder launcher(String launcher) {
      this.launcher = requireNonNull(launcher);
      return this;
    }

    public Builder options(String pluginId, Value.Mapping block) {
      options.put(requireNonNull(pluginId), requireNonNull(block));
      return this;
    }

    public Builder retries(int retries) {
      this.retries = retries;
      return this;
    }

    public Builder resumeFrom(String resultsDir) {
      this.resumeFrom.add(resultsDir);
      return this;
    }

    public Builder inputCache(String uri) {
      this.inputCache = Optional.of(uri);
      return this;
    }

    /** Text for bash. */
    public Builder command(String script) {
      return command(new Command.Script(script));
    }

    /** A program and its arguments, which no shell interprets. */
    public Builder command(List<String> arguments) {
      return command(new Command.Arguments(arguments));
    }

    /** A folder or file that is stored under the results root. */
    public Builder output(String path) {
      return output(new Output(path, Optional.empty()));
    }

    /** A folder or file that is stored at this URI. */
    public Builder output(String path, String uri) {
      return output(new Output(path, Optional.of(uri)));
    }

    /** Sets one key of a plugin's block. */
    public Builder option(String pluginId, String key, String value) {
      return options(
          pluginId,
          options.getOrDefault(pluginId, Value.emptyMapping()).with(key, Value.of(value)));
    }

    public JobSpec build() {
      return new JobSpec(this);
    }
  }
}
