package dev.taorun.platform.kubernetes.observe;

import static java.util.Objects.requireNonNullElse;

import dev.taorun.model.Reason;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.Marks;
import dev.taorun.spi.FinalReport;
import io.kubernetes.client.openapi.models.V1ContainerState;
import io.kubernetes.client.openapi.models.V1ContainerStateTerminated;
import io.kubernetes.client.openapi.models.V1ContainerStatus;
import io.kubernetes.client.openapi.models.V1OwnerReference;
import io.kubernetes.client.openapi.models.V1Pod;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1PodStatus;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A null-safe view of a Kubernetes Pod. */
public record PodView(V1Pod pod) {
  private static final int KILLED = 137;
  private static final Set<String> ORDINARY_WAITS = Set.of("ContainerCreating", "PodInitializing");
  private static final Set<String> ORDINARY_ENDS = Set.of("Completed", "Error");

  String name() {
    return requireNonNullElse(pod.getMetadata().getName(), "");
  }

  String uid() {
    return requireNonNullElse(pod.getMetadata().getUid(), "");
  }

  String ownerUid() {
    return KubeJson.list(pod.getMetadata().getOwnerReferences()).stream()
        .map(V1OwnerReference::getUid)
        .findFirst()
        .orElse("");
  }

  int rank() {
    String index = annotation("batch.kubernetes.io/job-completion-index").orElse("0");
    return index.matches("\\d{1,9}") ? Integer.parseInt(index) : 0;
  }

  Optional<String> annotation(String key) {
    return Optional.ofNullable(KubeJson.map(pod.getMetadata().getAnnotations()).get(key));
  }

  /** The limit of the job's container, including one that was added when the pod was admitted. */
  Optional<String> memoryLimit() {
    return Stream.ofNullable(pod.getSpec())
        .flatMap(spec -> KubeJson.list(spec.getContainers()).stream())
        .filter(container -> Marks.MAIN_CONTAINER.equals(container.getName()))
        .findFirst()
        .flatMap(main -> JobView.limitOf(main, "memory"));
  }

  Instant createdAt() {
    return JobView.instant(pod.getMetadata().getCreationTimestamp()).orElse(Instant.EPOCH);
  }

  Optional<String> node() {
    return Optional.ofNullable(pod.getSpec()).map(V1PodSpec::getNodeName);
  }

  boolean isBeingDeleted() {
    return pod.getMetadata().getDeletionTimestamp() != null;
  }

  /**
   * Whether the pod may still be running. A pod on a dead node keeps the phase Running
   * indefinitely, so its deletion timestamp is taken as its end.
   */
  boolean isActive(Instant now) {
    boolean overdue =
        JobView.instant(pod.getMetadata().getDeletionTimestamp()).filter(now::isAfter).isPresent();
    return !overdue
        && !(isBeingDeleted() && isCutOff())
        && !"Succeeded".equals(status().getPhase())
        && !"Failed".equals(status().getPhase());
  }

  /**
   * Whether anything of the job's may still be running. Someone else's sidecar does not count. But
   * if the wrapper was killed, the runner makes its last upload only after that sidecar has ended.
   */
  boolean isWorking(Instant now) {
    boolean endedInOrder = termination().filter(ended -> ended.getExitCode() != KILLED).isPresent();
    return isActive(now) && !(endedInOrder && hasRunningGuest());
  }

  /**
   * Whether the job's container has ended in a pod that nothing is ending, and that another
   * container keeps alive. Kubernetes then takes the pod for a running one, perhaps for ever.
   */
  boolean isKeptAlive(Instant now) {
    return termination().isPresent()
        && hasRunningGuest()
        && isActive(now)
        && !isBeingDeleted()
        && condition("DisruptionTarget", "True").isEmpty();
  }

  /** Native sidecars, such as the runner, are not listed here, and the kubelet ends those. */
  private boolean hasRunningGuest() {
    return KubeJson.list(status().getContainerStatuses()).stream()
        .filter(container -> !Marks.MAIN_CONTAINER.equals(container.getName()))
        .anyMatch(guest -> guest.getState() == null || guest.getState().getTerminated() == null);
  }

  /**
   * Whether the pod's node has stopped reporting. The node controller then sets Ready to false,
   * while ContainersReady, which the kubelet last reported, stays true. Comparing the two needs no
   * permission to read nodes.
   */
  boolean isCutOff() {
    boolean gated =
        pod.getSpec() != null && !KubeJson.list(pod.getSpec().getReadinessGates()).isEmpty();
    return !gated
        && termination().isEmpty()
        && condition("Ready", "False").isPresent()
        && condition("ContainersReady", "True").isPresent();
  }

  Optional<Instant> deletionRequestedAt() {
    long grace = requireNonNullElse(pod.getMetadata().getDeletionGracePeriodSeconds(), 0L);
    return JobView.instant(pod.getMetadata().getDeletionTimestamp())
        .map(deadline -> deadline.minusSeconds(grace));
  }

  /** Whether the job's container has ended, so that its log cannot grow. */
  public boolean hasEnded(Instant now) {
    return termination().isPresent() || !isActive(now);
  }

  /** Whether the job's container has exited 0 in a pod that nothing is removing. */
  boolean hasSucceeded() {
    return !isBeingDeleted()
        && failure().isEmpty()
        && termination().filter(ended -> ended.getExitCode() == 0).isPresent();
  }

  /**
   * Whether the log can still be fetched. A node that reported the container's end was alive then,
   * and so can serve it.
   */
  public boolean canBeAsked() {
    return termination().isPresent();
  }

  Optional<Instant> startedAt() {
    return mainState()
        .map(V1ContainerState::getRunning)
        .flatMap(running -> JobView.instant(running.getStartedAt()))
        .or(() -> termination().flatMap(ended -> JobView.instant(ended.getStartedAt())));
  }

  Optional<V1ContainerStateTerminated> termination() {
    return mainState().map(V1ContainerState::getTerminated);
  }

  Optional<String> report() {
    return termination()
        .map(V1ContainerStateTerminated::getMessage)
        .filter(text -> !text.isBlank())
        .map(String::strip);
  }

  /** The code of its {@link FinalReport}, if it has left one. */
  Optional<String> finalWord() {
    return report().flatMap(FinalReport::in).map(Reason::code);
  }

  /**
   * Says why the pod failed, if its exit code alone does not explain that. Causes are tried from
   * the most serious to the least.
   */
  Optional<Reason> failure() {
    boolean failed = "Failed".equals(status().getPhase());

    return condition("DisruptionTarget", "True")
        .filter(disruption -> failed || isBeingDeleted())
        .or(
            () ->
                Optional.ofNullable(status().getReason())
                    .filter(code -> failed)
                    .map(code -> JobView.reason(code, status().getMessage())))
        .or(
            () ->
                termination()
                    .filter(
                        ended ->
                            ended.getExitCode() != 0
                                && !(isBeingDeleted()
                                    && "ContainerStatusUnknown".equals(ended.getReason()))
                                && !ORDINARY_ENDS.contains(
                                    requireNonNullElse(ended.getReason(), "Error")))
                    .map(ended -> JobView.reason(ended.getReason(), ended.getMessage())))
        .or(
            () ->
                Optional.of(new Reason("PodFailed", ""))
                    .filter(unexplained -> failed && termination().isEmpty() && !isBeingDeleted()));
  }

  /** Says what keeps the job's container from starting, using only the pod's status. */
  Optional<Reason> obstacle() {
    return condition("PodScheduled", "False")
        .or(
            () ->
                Stream.concat(
                        KubeJson.list(status().getInitContainerStatuses()).stream(),
                        KubeJson.list(status().getContainerStatuses()).stream())
                    .flatMap(container -> obstacleOf(container).stream())
                    .findFirst());
  }

  /**
   * Prefers the container's last termination to its waiting reason, because a back-off is only a
   * consequence of that termination.
   */
  private static Optional<Reason> obstacleOf(V1ContainerStatus container) {
    Optional<Reason> waiting =
        Optional.ofNullable(container.getState())
            .map(V1ContainerState::getWaiting)
            .filter(
                state -> state.getReason() != null && !ORDINARY_WAITS.contains(state.getReason()))
            .map(state -> JobView.reason(state.getReason(), state.getMessage()));
    Optional<Reason> lastEnd =
        Optional.ofNullable(container.getLastState())
            .map(V1ContainerState::getTerminated)
            .map(
                ended ->
                    JobView.reason(
                        ended.getReason(),
                        "container %s ended with code %d. %s"
                            .formatted(
                                container.getName(),
                                ended.getExitCode(),
                                requireNonNullElse(ended.getMessage(), ""))));
    return waiting.map(reason -> lastEnd.orElse(reason));
  }

  /**
   * Whether the container ended before any deletion was requested. A command that exits 0 because
   * it was told to stop has not finished its work.
   */
  boolean exitedBeforeDeletion() {
    Instant requested = deletionRequestedAt().orElse(Instant.MAX);
    return termination()
        .flatMap(ended -> JobView.instant(ended.getFinishedAt()))
        .filter(requested::isAfter)
        .isPresent();
  }

  private Optional<Reason> condition(String type, String value) {
    return KubeJson.list(status().getConditions()).stream()
        .filter(
            condition -> type.equals(condition.getType()) && value.equals(condition.getStatus()))
        .map(condition -> JobView.reason(condition.getReason(), condition.getMessage()))
        .findFirst();
  }

  private Optional<V1ContainerState> mainState() {
    return KubeJson.list(status().getContainerStatuses()).stream()
        .filter(container -> Marks.MAIN_CONTAINER.equals(container.getName()))
        .findFirst()
        .map(V1ContainerStatus::getState);
  }

  private V1PodStatus status() {
    return Objects.requireNonNullElseGet(pod.getStatus(), V1PodStatus::new);
  }
}
