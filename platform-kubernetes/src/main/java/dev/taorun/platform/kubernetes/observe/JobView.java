package dev.taorun.platform.kubernetes.observe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.Reason;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.Gang;
import dev.taorun.platform.kubernetes.manifest.Marks;
import dev.taorun.spi.Origin;
import io.kubernetes.client.custom.Quantity;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1EnvVar;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1JobCondition;
import io.kubernetes.client.openapi.models.V1JobSpec;
import io.kubernetes.client.openapi.models.V1JobStatus;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import io.kubernetes.client.openapi.models.V1ResourceRequirements;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A null-safe view of a Kubernetes Job. */
record JobView(V1Job job) {
  JobId id() {
    return new JobId(requireNonNull(job.getMetadata().getName()));
  }

  String uid() {
    return requireNonNullElse(job.getMetadata().getUid(), "");
  }

  /**
   * Whether taorun created this Job. All other Jobs are ignored, so that an id cannot be used to
   * cancel unrelated work.
   */
  boolean isOurs() {
    return labels().containsKey(Marks.FORMAT_LABEL)
        && String.valueOf(job.getMetadata().getName()).matches("[a-z0-9-]{1,63}");
  }

  boolean hasKnownFormat() {
    return Integer.toString(Marks.FORMAT_VERSION).equals(labels().get(Marks.FORMAT_LABEL));
  }

  Map<String, String> userLabels() {
    Map<String, String> labels = new TreeMap<>(labels());
    labels.keySet().removeIf(key -> Marks.isReserved(key) && !key.equals(JobStatus.GROUP_LABEL));
    return labels;
  }

  Optional<Location> resultsDir() {
    return Optional.ofNullable(annotations().get(Marks.RESULTS_ANNOTATION))
        .filter(uri -> uri.matches("(?s)\\p{Alpha}\\w*://.*"))
        .map(Location::parse);
  }

  int numNodes() {
    return Optional.ofNullable(job.getSpec()).map(V1JobSpec::getCompletions).orElse(1);
  }

  Instant createdAt() {
    return instant(job.getMetadata().getCreationTimestamp()).orElse(Instant.EPOCH);
  }

  boolean isHalfSubmitted() {
    return Marks.isHalfSubmitted(job);
  }

  Origin origin() {
    return new Origin(
        Optional.ofNullable(annotations().get(Marks.OWNER_ANNOTATION)),
        Optional.ofNullable(labels().get(Marks.REQUEST_LABEL))
            .filter(key -> key.matches("\\p{XDigit}{32}"))
            .map(
                key ->
                    new Origin.Request(
                        key, annotations().getOrDefault(Marks.REQUEST_DIGEST_ANNOTATION, ""))));
  }

  int leastNodes() {
    return Optional.ofNullable(annotations().get(Marks.MIN_NODES_ANNOTATION))
        .filter(text -> text.matches("[1-9]\\d{0,5}"))
        .map(Integer::parseInt)
        .orElse(numNodes());
  }

  boolean isElastic() {
    return leastNodes() < numNodes();
  }

  boolean restartsTogether() {
    return annotations().containsKey(Marks.RESTARTS_ANNOTATION);
  }

  Optional<String> queue() {
    return Optional.ofNullable(labels().get(Marks.QUEUE_LABEL));
  }

  Optional<Gang.Flavor> gang() {
    String name = annotations().get(Gang.ANNOTATION);
    return Stream.of(Gang.Flavor.values())
        .filter(flavor -> flavor.toString().equals(name))
        .findFirst();
  }

  boolean hasRunner() {
    return pod().stream()
        .flatMap(pod -> KubeJson.list(pod.getInitContainers()).stream())
        .anyMatch(container -> Marks.RUNNER_CONTAINER.equals(container.getName()));
  }

  /** The spec of the container that runs the user's command. */
  Optional<V1Container> main() {
    return pod().stream()
        .flatMap(pod -> KubeJson.list(pod.getContainers()).stream())
        .filter(container -> Marks.MAIN_CONTAINER.equals(container.getName()))
        .findFirst();
  }

  Optional<String> limit(String resource) {
    return main().flatMap(container -> limitOf(container, resource));
  }

  static Optional<String> limitOf(V1Container container, String resource) {
    return Optional.ofNullable(container.getResources())
        .map(V1ResourceRequirements::getLimits)
        .map(limits -> limits.get(resource))
        .map(Quantity::toSuffixedString);
  }

  int gpuCount() {
    return limit(annotations().getOrDefault(Marks.GPU_RESOURCE_ANNOTATION, Marks.GPU_RESOURCE))
        .filter(count -> count.matches("\\d{1,9}"))
        .map(Integer::valueOf)
        .orElse(0);
  }

  Optional<Ending> ending() {
    return Optional.ofNullable(annotations().get(Marks.ENDING_ANNOTATION)).flatMap(Ending::decode);
  }

  List<V1EnvVar> variables() {
    return main().map(V1Container::getEnv).orElse(List.of());
  }

  private Optional<V1PodSpec> pod() {
    return Optional.ofNullable(job.getSpec())
        .map(V1JobSpec::getTemplate)
        .map(V1PodTemplateSpec::getSpec);
  }

  boolean isSuspended() {
    return Optional.ofNullable(job.getSpec()).map(V1JobSpec::getSuspend).orElse(false);
  }

  /**
   * When the job was canceled, if it was. A Job that is deleted after it has ended, for example by
   * its TTL, keeps its outcome.
   */
  Optional<Instant> canceledAt() {
    boolean marked = annotations().containsKey(Marks.CANCELED_ANNOTATION);
    return instant(job.getMetadata().getDeletionTimestamp())
        .filter(time -> success().isEmpty() && (marked || failure().isEmpty()));
  }

  Optional<V1JobCondition> success() {
    return condition("SuccessCriteriaMet", "Complete");
  }

  Optional<V1JobCondition> failure() {
    return condition("FailureTarget", "Failed");
  }

  static Optional<Instant> instant(@Nullable OffsetDateTime time) {
    return Optional.ofNullable(time)
        .map(OffsetDateTime::toInstant)
        .filter(instant -> instant.isAfter(Instant.EPOCH));
  }

  static Reason reason(@Nullable String code, @Nullable String message) {
    return new Reason(requireNonNullElse(code, "Unknown"), requireNonNullElse(message, "").strip());
  }

  /**
   * Finds a true condition of either type. Newer clusters set the early type as soon as the outcome
   * is known, and the late one only when the pods have stopped.
   */
  private Optional<V1JobCondition> condition(String early, String late) {
    return Optional.ofNullable(job.getStatus())
        .map(V1JobStatus::getConditions)
        .orElse(List.of())
        .stream()
        .filter(
            condition ->
                "True".equals(condition.getStatus())
                    && (early.equals(condition.getType()) || late.equals(condition.getType())))
        .findFirst();
  }

  private Map<String, String> annotations() {
    return KubeJson.map(job.getMetadata().getAnnotations());
  }

  private Map<String, String> labels() {
    return KubeJson.map(job.getMetadata().getLabels());
  }
}
