package dev.taorun.platform.kubernetes.manifest;

import static java.util.Objects.requireNonNull;

import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** {@code options.kubernetes.gang}: a scheduler that starts all ranks or none. */
public record Gang(Flavor flavor, Optional<String> queue, String schedulerName) {
  /** The annotation of a Job that has a PodGroup. Its value is the name of the {@link Flavor}. */
  public static final String ANNOTATION = "taorun.dev/gang";

  /** The schedulers that are known, each with its own kind of PodGroup. */
  public enum Flavor {
    VOLCANO("scheduling.volcano.sh", "v1beta1", "volcano"),
    COSCHEDULING("scheduling.x-k8s.io", "v1alpha1", "scheduler-plugins-scheduler");

    private final String group;
    private final String version;
    private final String usualScheduler;

    Flavor(String group, String version, String usualScheduler) {
      this.group = group;
      this.version = version;
      this.usualScheduler = usualScheduler;
    }

    public String group() {
      return group;
    }

    public String version() {
      return version;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Gang parse(Value value) {
    Block block =
        value instanceof Value.Scalar
            ? new Block(Value.emptyMapping().with("scheduler", value))
            : Block.of(value, "scheduler", "queue", "scheduler_name");
    Flavor flavor =
        Flavor.valueOf(
            block
                .oneOf("scheduler", "volcano", "coscheduling")
                .orElseGet(() -> block.required("scheduler"))
                .toUpperCase(Locale.ROOT));
    if (flavor != Flavor.VOLCANO && block.text("queue").isPresent()) {
      throw new IllegalArgumentException("only Volcano has a 'queue'");
    }
    return new Gang(
        flavor, block.text("queue"), block.text("scheduler_name").orElse(flavor.usualScheduler));
  }

  void join(V1PodTemplateSpec template, JobId group) {
    requireNonNull(template.getSpec()).schedulerName(schedulerName);
    V1ObjectMeta metadata = requireNonNull(template.getMetadata());
    if (flavor == Flavor.VOLCANO) {
      metadata.putAnnotationsItem("scheduling.k8s.io/group-name", group.value());
    } else {
      metadata.putLabelsItem("scheduling.x-k8s.io/pod-group", group.value());
    }
  }

  PodGroup podGroup(JobSpec job, V1ObjectMeta metadata) {
    KubernetesOptions options = new KubernetesOptions(job);
    // Volcano reserves a group's minResources in its queue whenever the group has too few pods. So
    // a failed or suspended Job, whose pods are gone, would hold that quota until its TTL.
    Map<String, String> total =
        job.gpuCount() == 0 || flavor == Flavor.VOLCANO
            ? Map.of()
            : Map.of(
                options.gpuResource(), Long.toString((long) job.gpuCount() * options.leastNodes()));
    String priority = flavor == Flavor.VOLCANO ? options.priorityClass().orElse(null) : null;
    return new PodGroup(
        flavor.group + "/" + flavor.version,
        "PodGroup",
        metadata,
        new PodGroup.Spec(options.leastNodes(), total, queue.orElse(null), priority));
  }
}
