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
  private final Optional<String> name;
  private final Optional<String> image;
  private final Optional<Command> command;
  private final Optional<String> action;
  private final int gpuCount;
  private final int numNodes;
  private final Optional<String> cpu;
  private final Optional<String> memory;
  private final Optional<String> disk;
  private final Optional<String> shmSize;
  private final Optional<Duration> timeout;
  private final Map<String, String> envVars;
  private final List<String> secretEnv;
  private final Map<String, String> secrets;
  private final Optional<Path> workdir;
  private final Map<String, String> inputs;
  private final List<Output> outputs;
  private final Optional<String> resultsRoot;
  private final boolean keepLogs;
  private final Optional<Duration> syncInterval;
  private final Optional<Path> specFile;
  private final Optional<Value.Mapping> spec;
  private final Optional<String> specFormat;
  private final Optional<JobId> parent;
  private final Map<String, String> labels;
  private final Optional<String> namespace;
  private final Optional<String> imagePullSecret;
  private final Map<String, String> nodeSelector;
  private final Optional<String> platform;
  private final String launcher;
  private final Map<String, Value.Mapping> options;

  private JobSpec(Builder builder) {
    name = builder.name;
    image = builder.image;
    command = builder.command;
    action = builder.action;
    gpuCount = builder.gpuCount;
    numNodes = builder.numNodes;
    cpu = builder.cpu;
    memory = builder.memory;
    disk = builder.disk;
    shmSize = builder.shmSize;
    timeout = builder.timeout;
    envVars = Collections.unmodifiableMap(new LinkedHashMap<>(builder.envVars));
    secretEnv = List.copyOf(builder.secretEnv);
    secrets = Collections.unmodifiableMap(new LinkedHashMap<>(builder.secrets));
    workdir = builder.workdir;
    inputs = Collections.unmodifiableMap(new LinkedHashMap<>(builder.inputs));
    outputs = List.copyOf(builder.outputs);
    resultsRoot = builder.resultsRoot;
    keepLogs = builder.keepLogs;
    syncInterval = builder.syncInterval;
    specFile = builder.specFile;
    spec = builder.spec;
    specFormat = builder.specFormat;
    parent = builder.parent;
    labels = Collections.unmodifiableMap(new LinkedHashMap<>(builder.labels));
    namespace = builder.namespace;
    imagePullSecret = builder.imagePullSecret;
    nodeSelector = Collections.unmodifiableMap(new LinkedHashMap<>(builder.nodeSelector));
    platform = builder.platform;
    launcher = builder.launcher;
    options = Collections.unmodifiableMap(new LinkedHashMap<>(builder.options));
  }

  public static Builder builder() {
    return new Builder();
  }

  public Builder toBuilder() {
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
    return copy;
  }

  /** The start of the id. */
  public Optional<String> name() {
    return name;
  }

  public Optional<String> image() {
    return image;
  }

  public Optional<Command> command() {
    return command;
  }

  /** An action of TAO's skill bank, such as {@code dino/train}, in place of image and command. */
  public Optional<String> action() {
    return action;
  }

  /** GPUs per node: 1 unless set; 0 asks for none. */
  public int gpuCount() {
    return gpuCount;
  }

  public int numNodes() {
    return numNodes;
  }

  /** Per node, as a Kubernetes quantity; so are memory, disk and shared memory. */
  public Optional<String> cpu() {
    return cpu;
  }

  public Optional<String> memory() {
    return memory;
  }

  public Optional<String> disk() {
    return disk;
  }

  public Optional<String> shmSize() {
    return shmSize;
  }

  /** Counted from the command's start. */
  public Optional<Duration> timeout() {
    return timeout;
  }

  public Map<String, String> envVars() {
    return envVars;
  }

  /** Names of secret variables whose values come from the submitter's environment. */
  public List<String> secretEnv() {
    return secretEnv;
  }

  public Map<String, String> secrets() {
    return secrets;
  }

  /** A local folder that is shipped with the job; the command starts in it. */
  public Optional<Path> workdir() {
    return workdir;
  }

  /** The URI of an object or a prefix, by the path at which the job finds it. */
  public Map<String, String> inputs() {
    return inputs;
  }

  public List<Output> outputs() {
    return outputs;
  }

  /** The URI under which each job gets a folder for its outputs and logs. */
  public Optional<String> resultsRoot() {
    return resultsRoot;
  }

  /** Whether full logs are stored even if the job has no inputs or outputs. */
  public boolean keepLogs() {
    return keepLogs;
  }

  /** How often changed outputs are uploaded while the job runs. */
  public Optional<Duration> syncInterval() {
    return syncInterval;
  }

  /** A YAML or JSON file that is laid over the action's template. */
  public Optional<Path> specFile() {
    return specFile;
  }

  /** Laid over the spec file. The result is written to <code>{config_path}</code>. */
  public Optional<Value.Mapping> spec() {
    return spec;
  }

  /** yaml, toml or json; empty for the action's, else yaml. */
  public Optional<String> specFormat() {
    return specFormat;
  }

  /** An earlier job, whose checkpoint or model the action starts from. */
  public Optional<JobId> parent() {
    return parent;
  }

  public Map<String, String> labels() {
    return labels;
  }

  public Optional<String> namespace() {
    return namespace;
  }

  public Optional<String> imagePullSecret() {
    return imagePullSecret;
  }

  public Map<String, String> nodeSelector() {
    return nodeSelector;
  }

  /** A platform's id; empty for the facade's default. */
  public Optional<String> platform() {
    return platform;
  }

  public String launcher() {
    return launcher;
  }

  /** One block per plugin id, which that plugin alone reads. */
  public Map<String, Value.Mapping> options() {
    return options;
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

    private Builder() {}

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
