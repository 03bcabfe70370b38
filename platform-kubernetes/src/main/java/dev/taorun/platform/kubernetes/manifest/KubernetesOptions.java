package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.Option;
import io.kubernetes.client.openapi.models.V1Toleration;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The keys under {@code options.kubernetes}, and their values for one job. */
public record KubernetesOptions(JobSpec job) {
  public static final String PLATFORM_ID = "kubernetes";

  private static final Option<Duration> GRACE_PERIOD =
      Option.duration(
          "grace_period",
          "The time from SIGTERM to the end of a pod; the command gets half. Default 5m");
  private static final Option<Duration> PEER_TIMEOUT =
      Option.duration(
          "peer_timeout", "How long a rank waits for the others to start; 0 for ever. Default 30m");
  private static final Option<Duration> TTL =
      Option.duration("ttl", "How long an ended Job and its pods stay. Default 1h");

  private static final Option<String> SERVICE_ACCOUNT =
      Option.of(
          "service_account",
          "The pods' service account, with which they can log in to S3 by themselves",
          Block::objectName);

  private static final Option<Boolean> CHECK_CAPACITY =
      Option.flag(
          "check_capacity",
          "Whether to refuse a job that no nodes could hold; false for pools that scale from zero");

  private static final Option<List<Volume>> VOLUMES =
      Option.of(
          "volumes",
          "Volumes to mount in the job's container",
          value -> Block.list(value, Volume::parse));
  private static final Option<List<V1Toleration>> TOLERATIONS =
      Option.of(
          "tolerations",
          "Taints that the pods tolerate",
          value -> Block.list(value, KubernetesOptions::toleration));
  private static final Option<String> QUEUE =
      Option.of("queue", "A Kueue LocalQueue", Block::objectName);
  private static final Option<Gang> GANG =
      Option.of("gang", "A gang scheduler: volcano or coscheduling", Gang::parse);
  private static final Option<String> NGC_PULL_SECRET =
      Option.text("ngc_pull_secret", "A registry for which a pull secret is made from NGC_KEY");
  private static final Option<String> PRIORITY_CLASS =
      Option.of("priority_class", "The pods' PriorityClass", Block::objectName);
  private static final Option<String> RUNTIME_CLASS =
      Option.of("runtime_class", "The pods' RuntimeClass", Block::objectName);
  private static final Option<Long> RUN_AS_USER =
      Option.of(
          "run_as_user",
          "A user id for job and runner, with what restricted Pod Security wants",
          value -> Block.number(value, 1));
  private static final Option<Map<String, String>> ANNOTATIONS =
      Option.of("annotations", "Annotations for the pods", Block::texts);
  private static final Option<Map<String, String>> RESOURCES =
      Option.of(
          "resources",
          "Further resources per node, such as RDMA devices",
          KubernetesOptions::amounts);
  private static final Option<PodPatch> POD_PATCH =
      Option.of(
          "pod_patch", "A strategic merge onto the pod template, applied last", PodPatch::parse);

  private static final Option<List<String>> AVOID_NODES =
      Option.of(
          "avoid_nodes",
          "Nodes to keep the pods off",
          value -> Block.list(value, Block::objectName));

  private static final Option<String> GPU_RESOURCE =
      Option.of(
          "gpu_resource",
          "The resource that gpu_count counts, such as a MIG slice. Default nvidia.com/gpu",
          Block::deviceResource);

  private static final Option<RunnerSize> RUNNER =
      Option.of(
          "runner",
          "The runner's size, such as {cpu: 4, memory: 1Gi}. Default: it grows with the job's",
          RunnerSize::parse);

  public static final List<Option<?>> ALL =
      List.of(
          RUNNER,
          AVOID_NODES,
          GPU_RESOURCE,
          GRACE_PERIOD,
          PEER_TIMEOUT,
          TTL,
          SERVICE_ACCOUNT,
          CHECK_CAPACITY,
          VOLUMES,
          TOLERATIONS,
          QUEUE,
          GANG,
          NGC_PULL_SECRET,
          PRIORITY_CLASS,
          RUNTIME_CLASS,
          RUN_AS_USER,
          ANNOTATIONS,
          RESOURCES,
          POD_PATCH);

  /**
   * The check is skipped for a queued job, because a queue may add nodes for the jobs it admits.
   */
  public boolean checksCapacity() {
    return CHECK_CAPACITY.read(job, PLATFORM_ID).orElse(true) && queue().isEmpty();
  }

  RunnerSize runnerSize() {
    return RUNNER.read(job, PLATFORM_ID).orElse(RunnerSize.UNSET);
  }

  Optional<String> serviceAccount() {
    return SERVICE_ACCOUNT.read(job, PLATFORM_ID);
  }

  public List<Volume> volumes() {
    return VOLUMES.read(job, PLATFORM_ID).orElse(List.of());
  }

  public List<V1Toleration> tolerations() {
    return TOLERATIONS.read(job, PLATFORM_ID).orElse(List.of());
  }

  public List<String> avoidedNodes() {
    return AVOID_NODES.read(job, PLATFORM_ID).orElse(List.of());
  }

  public String gpuResource() {
    return GPU_RESOURCE.read(job, PLATFORM_ID).orElse(Marks.GPU_RESOURCE);
  }

  /**
   * The keys of the {@code NoSchedule} taints that a job with GPUs tolerates. A GPU node often has
   * NVIDIA's usual taint, whatever its resource is called.
   */
  public List<String> gpuTaints() {
    return Stream.of(Marks.GPU_RESOURCE, gpuResource()).distinct().toList();
  }

  /**
   * Finds options that contradict each other. It reads them unparsed, because it runs while each
   * may still be invalid.
   */
  public List<Problem> conflicts() {
    Value.Mapping given = job.options().getOrDefault(PLATFORM_ID, Value.emptyMapping());
    if (job.minNodes().isPresent() && given.get(QUEUE.name()).isPresent()) {
      return List.of(
          Problem.of(
              "min_nodes",
              "cannot be used with options.kubernetes.queue, since a queue admits all nodes of a job or none; leave one of them out"));
    }
    if (given.get(GPU_RESOURCE.name()).orElse(null) instanceof Value.Scalar gpus
        && given.get(RESOURCES.name()).orElse(null) instanceof Value.Mapping amounts
        && amounts.get(gpus.text()).isPresent()) {
      return List.of(
          Problem.of(
              "options." + PLATFORM_ID + "." + RESOURCES.name(),
              "'" + gpus.text() + "' is the job's gpu_resource, so ask for it with gpu_count"));
    }
    return List.of();
  }

  /** How many ranks must have room for the job to start. */
  public int leastNodes() {
    return job.minNodes().orElse(job.numNodes());
  }

  public Optional<String> queue() {
    return QUEUE.read(job, PLATFORM_ID);
  }

  public Optional<Gang> gang() {
    return GANG.read(job, PLATFORM_ID);
  }

  public Optional<String> ngcRegistry() {
    return NGC_PULL_SECRET.read(job, PLATFORM_ID);
  }

  public boolean patchesPod() {
    return podPatch().isPresent();
  }

  Optional<PodPatch> podPatch() {
    return POD_PATCH.read(job, PLATFORM_ID);
  }

  Optional<String> priorityClass() {
    return PRIORITY_CLASS.read(job, PLATFORM_ID);
  }

  Optional<String> runtimeClass() {
    return RUNTIME_CLASS.read(job, PLATFORM_ID);
  }

  Optional<Long> runAsUser() {
    return RUN_AS_USER.read(job, PLATFORM_ID);
  }

  Map<String, String> annotations() {
    return ANNOTATIONS.read(job, PLATFORM_ID).orElse(Map.of());
  }

  Map<String, String> resources() {
    return RESOURCES.read(job, PLATFORM_ID).orElse(Map.of());
  }

  private static V1Toleration toleration(Value value) {
    Block block = Block.of(value, "key", "operator", "value", "effect", "toleration_seconds");
    return new V1Toleration()
        .key(block.text("key").orElse(null))
        .operator(
            block
                .oneOf("operator", "Equal", "Exists")
                .orElse(block.text("value").isPresent() ? "Equal" : "Exists"))
        .value(block.text("value").orElse(null))
        .effect(block.oneOf("effect", "NoSchedule", "PreferNoSchedule", "NoExecute").orElse(null))
        .tolerationSeconds(
            block
                .keys()
                .get("toleration_seconds")
                .map(seconds -> Block.number(seconds, 0))
                .orElse(null));
  }

  private static Map<String, String> amounts(Value value) {
    Map<String, String> amounts = Block.texts(value);
    amounts.forEach(
        (name, amount) -> {
          if (name.matches("cpu|memory|ephemeral-storage|nvidia\\.com/gpu")
              || !amount.matches("\\d{1,18}([KMGT]i)?")) {
            throw new IllegalArgumentException(
                "'"
                    + name
                    + "' must be a resource that has no job key of its own, with an amount such as 1 or 2Gi");
          }
        });
    return amounts;
  }

  Duration gracePeriod() {
    return GRACE_PERIOD.read(job, PLATFORM_ID).orElse(Duration.ofMinutes(5));
  }

  Optional<Duration> peerTimeout() {
    return PEER_TIMEOUT.read(job, PLATFORM_ID);
  }

  Duration ttl() {
    return TTL.read(job, PLATFORM_ID).orElse(Duration.ofHours(1));
  }
}
