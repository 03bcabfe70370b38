package dev.taorun.platform.kubernetes.observe;

import static java.util.Comparator.comparing;

import dev.taorun.model.JobState;
import dev.taorun.model.Reason;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import io.kubernetes.client.openapi.models.CoreV1Event;
import io.kubernetes.client.openapi.models.V1JobCondition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A Job, its pods and their events at one moment.
 *
 * @param events those that were asked for, by the uid of the object that they are about
 */
record Snapshot(
    JobView job, List<PodView> pods, Map<String, List<CoreV1Event>> events, Instant now) {
  /** A start that is younger than this needs no explaining, and so no request for events. */
  private static final Duration ORDINARY_START = Duration.ofSeconds(2);

  private static final int MAX_EXPLAINED_PODS = 4;

  /** Keeps only this Job's pods, and of those the newest of each rank. */
  static Snapshot of(JobView job, List<PodView> candidates, Instant now) {
    Map<Integer, PodView> newest = new TreeMap<>();
    candidates.stream()
        .filter(pod -> pod.ownerUid().equals(job.uid()))
        .sorted(comparing(PodView::createdAt))
        .forEach(pod -> newest.put(pod.rank(), pod));
    return new Snapshot(job, List.copyOf(newest.values()), Map.of(), now);
  }

  Snapshot withEvents(Map<String, List<CoreV1Event>> found) {
    return new Snapshot(job, pods, found, now);
  }

  /** The uids of the objects whose wait only their events can explain. */
  List<String> unexplained() {
    if (job.success().isPresent() || job.failure().isPresent() || job.isSuspended()) {
      return List.of();
    }
    if (pods.size() < job.numNodes()) {
      return List.of(job.uid());
    }
    return pods.stream()
        .filter(
            pod ->
                isWaiting(pod)
                    && pod.obstacle().isEmpty()
                    && pod.createdAt().plus(ORDINARY_START).isBefore(now))
        .limit(MAX_EXPLAINED_PODS)
        .map(PodView::uid)
        .toList();
  }

  Observation toObservation() {
    Observation.Builder observation =
        Observation.builder(job.id(), job.numNodes(), job.createdAt()).labels(job.userLabels());
    job.resultsDir().ifPresent(observation::resultsDir);
    pods.forEach(pod -> observation.rank(rank(pod)));
    if (job.canceledAt().isPresent()) {
      observation.verdict(JobState.CANCELED).finishedAt(job.canceledAt().get());
    } else if (job.success().isPresent()) {
      JobView.instant(job.success().get().getLastTransitionTime())
          .ifPresent(observation.verdict(JobState.COMPLETE)::finishedAt);
    } else if (job.failure().isPresent()) {
      V1JobCondition failure = job.failure().get();
      observation
          .verdict(JobState.ERROR)
          .reason(JobView.reason(failure.getReason(), failure.getMessage()));
      JobView.instant(failure.getLastTransitionTime()).ifPresent(observation::finishedAt);
    } else if (job.isSuspended()) {
      observation.reason(
          new Reason(
              "Suspended",
              "the Job is held by a queue or a person, or its submit is not finished"));
    } else {
      Events.obstacle(events.getOrDefault(job.uid(), List.of())).ifPresent(observation::reason);
    }
    return observation.build();
  }

  private RankObservation rank(PodView pod) {
    RankObservation.Builder rank =
        RankObservation.builder(pod.rank(), pod.name())
            .active(pod.isActive(now))
            .stopRequested(pod.isBeingDeleted() && !pod.exitedBeforeDeletion());
    pod.node().ifPresent(rank::node);
    pod.startedAt().ifPresent(rank::startedAt);
    pod.termination()
        .ifPresent(
            ended -> {
              rank.exitCode(ended.getExitCode());
              JobView.instant(ended.getFinishedAt()).ifPresent(rank::finishedAt);
              Optional.ofNullable(ended.getMessage())
                  .filter(report -> !report.isBlank())
                  .map(String::strip)
                  .ifPresent(rank::report);
            });
    // Suspending a Job deletes its pods, and it starts them again later.
    if (!job.isSuspended()) {
      pod.failure().ifPresent(rank::failure);
    }
    if (isWaiting(pod)) {
      pod.obstacle()
          .or(() -> Events.obstacle(events.getOrDefault(pod.uid(), List.of())))
          .ifPresent(rank::waitingFor);
    }
    return rank.build();
  }

  private boolean isWaiting(PodView pod) {
    return pod.startedAt().isEmpty() && !pod.hasEnded(now);
  }
}
