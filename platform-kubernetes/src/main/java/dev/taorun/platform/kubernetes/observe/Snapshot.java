package dev.taorun.platform.kubernetes.observe;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.taorun.model.JobState;
import dev.taorun.model.Reason;
import dev.taorun.spi.FinalReport;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import io.kubernetes.client.openapi.models.CoreV1Event;
import io.kubernetes.client.openapi.models.V1JobCondition;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A Job, its pods and their events at one moment.
 *
 * @param failedForGood whether a pod has left a {@link FinalReport}
 * @param events the events that were fetched, keyed by the uid of their object, or by its name if
 *     the object is gone
 */
record Snapshot(
    JobView job,
    List<PodView> pods,
    boolean failedForGood,
    Map<String, List<CoreV1Event>> events,
    Instant now) {
  /** A pod younger than this is assumed to be starting normally, so its events are not fetched. */
  private static final Duration ORDINARY_START = Duration.ofSeconds(2);

  private static final int MAX_EXPLAINED_PODS = 4;
  private static final Pattern INDEX_IN_NAME = Pattern.compile(".*-(\\d{1,5})-[a-z0-9]{5}");
  private static final Set<String> REMOVALS =
      Set.of("Preempted", "Evicted", "TaintManagerEviction");
  private static final Reason DELETED = new Reason("Deleted", "its pod was deleted or evicted");

  /**
   * Keeps one of this Job's pods for each rank: the newest. After a final failure, a pod that ran
   * its command and ended is preferred to a newer one that did not.
   */
  static Snapshot of(JobView job, List<PodView> candidates, Instant now) {
    List<PodView> own =
        candidates.stream().filter(pod -> pod.ownerUid().equals(job.uid())).toList();
    boolean failedForGood = own.stream().anyMatch(pod -> pod.finalWord().isPresent());
    Predicate<PodView> tookPart =
        pod ->
            !failedForGood
                || (pod.termination().isPresent()
                    && !pod.finalWord().equals(Optional.of(FinalReport.NOT_RUN)));
    Map<Integer, PodView> newest = new TreeMap<>();
    own.stream()
        .sorted(comparing((PodView pod) -> tookPart.test(pod)).thenComparing(PodView::createdAt))
        .forEach(pod -> newest.put(pod.rank(), pod));
    return new Snapshot(job, List.copyOf(newest.values()), failedForGood, Map.of(), now);
  }

  Snapshot withEvents(Map<String, List<CoreV1Event>> found) {
    Map<String, List<CoreV1Event>> all = new HashMap<>(events);
    all.putAll(found);
    return new Snapshot(job, pods, failedForGood, all, now);
  }

  /** The uids of the objects whose state only their events can explain. */
  List<String> unexplained() {
    if (job.success().isPresent()
        || job.ending().isPresent()
        || job.isSuspended()
        || job.canceledAt().isPresent()) {
      return List.of();
    }
    if (pods.size() < job.numNodes()) {
      return List.of(job.uid());
    }
    return pods.stream()
        .filter(
            pod ->
                isWaiting(pod)
                    && pod.node().isPresent()
                    && (pod.obstacle().isPresent()
                        || pod.createdAt().plus(ORDINARY_START).isBefore(now)))
        .limit(MAX_EXPLAINED_PODS)
        .map(PodView::uid)
        .toList();
  }

  /** The names of a failed Job's pods that something other than the Job has removed. */
  List<String> removedPods() {
    if (job.failure().isEmpty() || failedForGood || job.ending().isPresent()) {
      return List.of();
    }
    // If a pod failed by itself, that explains the Job's failure, and missing pods are irrelevant.
    boolean explained =
        pods.stream()
            .anyMatch(
                pod ->
                    !pod.isBeingDeleted()
                        && pod.termination().filter(ended -> ended.getExitCode() != 0).isPresent());
    Set<String> present = pods.stream().map(PodView::name).collect(toSet());
    return explained
        ? List.of()
        : Events.podsNotDeletedBy(eventsOf(job.uid())).stream()
            .filter(name -> !present.contains(name))
            // If a rank was lost more than once, only its last pod is reported.
            .collect(toMap(this::rankOf, name -> name, (earlier, later) -> later, TreeMap::new))
            .entrySet()
            .stream()
            .filter(removed -> pods.stream().noneMatch(pod -> pod.rank() == removed.getKey()))
            .map(Map.Entry::getValue)
            .limit(MAX_EXPLAINED_PODS)
            .toList();
  }

  Observation toObservation() {
    Observation.Builder observation =
        Observation.builder(job.id(), job.numNodes(), job.createdAt())
            .labels(job.userLabels())
            .hasRunner(job.hasRunner())
            .restartsTogether(job.restartsTogether())
            .leastNodes(job.leastNodes())
            .origin(job.origin())
            .submitIsUnfinished(job.isHalfSubmitted() && job.canceledAt().isEmpty());
    job.resultsDir().ifPresent(observation::resultsDir);
    job.limit("memory").ifPresent(observation::memoryLimit);
    observation.gpuCount(job.gpuCount());
    job.variables().forEach(variable -> observation.variableName(variable.getName()));
    ranks().forEach(observation::rank);
    observation.needsStop(
        pods.stream().anyMatch(pod -> pod.isKeptAlive(now)) || awaitsNeedlessPods());
    addVerdict(observation);
    return observation.build();
  }

  /** An elastic job may complete without some of its pods, which Kubernetes would still start. */
  private boolean awaitsNeedlessPods() {
    long succeeded = pods.stream().filter(PodView::hasSucceeded).count();
    return job.isElastic() && succeeded > 0 && succeeded < job.numNodes();
  }

  private Collection<RankObservation> ranks() {
    Map<Integer, RankObservation> ranks = new TreeMap<>();
    // Ignore a suspended Job's pods, because Kubernetes deletes them and creates new ones when the
    // Job is resumed.
    if (!job.isSuspended() || job.canceledAt().isPresent()) {
      pods.forEach(
          pod -> ranks.put(pod.rank(), willBeReplaced(pod) ? awaitingReplacement(pod) : rank(pod)));
    }
    removedPods().forEach(name -> ranks.put(rankOf(name), removedRank(name)));
    for (Ending.Rank ended : job.ending().map(Ending::ranks).orElse(List.of())) {
      ranks.compute(
          ended.rank(), (unused, live) -> ended.toObservation(live != null && live.active()));
    }
    return ranks.values();
  }

  private void addVerdict(Observation.Builder observation) {
    Optional<Ending> ending = job.ending();
    if (ending.isPresent()) {
      ending.get().finishedAt().ifPresent(observation.verdict(ending.get().state())::finishedAt);
    } else if (job.canceledAt().isPresent()) {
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
    } else if (job.isHalfSubmitted()) {
      observation.reason(
          new Reason(
              "Suspended",
              "its submit is not finished. If the client has died, cancel the job and submit it again"));
    } else if (job.isSuspended()) {
      observation.reason(new Reason("Suspended", "the Job is held by a queue or a person"));
    } else {
      Events.obstacle(eventsOf(job.uid())).map(Advice::added).ifPresent(observation::reason);
    }
  }

  private boolean willBeReplaced(PodView pod) {
    boolean undecided =
        job.restartsTogether()
            && !failedForGood
            && job.failure().isEmpty()
            && job.canceledAt().isEmpty();
    // Kubernetes replaces only a pod that has ended or is being deleted.
    return undecided
        && !pod.isKeptAlive(now)
        && pod.termination().filter(ended -> ended.getExitCode() == 0).isEmpty()
        && (pod.isBeingDeleted() || pod.hasEnded(now));
  }

  private RankObservation awaitingReplacement(PodView pod) {
    String why = pod.failure().map(failure -> " (" + failure.code() + ")").orElse("");
    return RankObservation.builder(pod.rank(), pod.name())
        .active(pod.isActive(now))
        .waitingFor(
            new Reason(
                "Replacing",
                "its pod"
                    + pod.node().map(node -> " on " + node).orElse("")
                    + " was lost"
                    + why
                    + ", and a new one follows"))
        .build();
  }

  private RankObservation rank(PodView pod) {
    boolean halted =
        pod.finalWord()
            .filter(Set.of(FinalReport.HALTED, FinalReport.NOT_RUN)::contains)
            .isPresent();
    boolean stopped =
        pod.isBeingDeleted() && !pod.exitedBeforeDeletion() && pod.finalWord().isEmpty();
    RankObservation.Builder rank =
        RankObservation.builder(pod.rank(), pod.name())
            .active(pod.isWorking(now))
            .stopRequested(stopped || halted);
    pod.report().ifPresent(rank::report);
    pod.node().ifPresent(rank::node);
    pod.startedAt().ifPresent(rank::startedAt);

    pod.termination()
        .ifPresent(
            ended -> {
              rank.exitCode(ended.getExitCode());
              JobView.instant(ended.getFinishedAt()).ifPresent(rank::finishedAt);
            });
    pod.failure()
        .map(failure -> ImposedLimit.explain(failure, pod, job))
        .or(() -> Optional.of(DELETED).filter(unused -> stopped && wasDeletedFromOutside(pod)))
        .ifPresent(rank::failure);
    if (pod.isCutOff()) {
      rank.lostContact(
          new Reason(
              "NodeNotReady",
              "node " + pod.node().orElse("") + " has stopped answering, so the rank may be dead"));
    }
    if (isWaiting(pod)) {
      obstacleOf(pod).ifPresent(rank::waitingFor);
    }
    return rank.build();
  }

  /**
   * The Job controller deletes pods only after the Job has failed, so any earlier deletion came
   * from somewhere else.
   */
  private boolean wasDeletedFromOutside(PodView pod) {
    Optional<Instant> failedAt =
        job.failure().flatMap(failure -> JobView.instant(failure.getLastTransitionTime()));
    return job.canceledAt().isEmpty()
        && pod.deletionRequestedAt()
            .filter(requested -> requested.isBefore(failedAt.orElse(Instant.MAX)))
            .isPresent();
  }

  /**
   * Says why the pod is waiting. Its status takes precedence over its events, because the latest
   * event may be harmless.
   */
  private Optional<Reason> obstacleOf(PodView pod) {
    Optional<Reason> noSecret =
        Events.latest(eventsOf(pod.uid()), Set.of("FailedToRetrieveImagePullSecret"));
    return pod.obstacle()
        .map(
            reason ->
                noSecret
                    .map(
                        missing ->
                            new Reason(reason.code(), reason.message() + ". " + missing.message()))
                    .orElse(reason))
        .or(() -> Events.obstacle(eventsOf(pod.uid())))
        .map(Advice::added);
  }

  private int rankOf(String podName) {
    Matcher index = INDEX_IN_NAME.matcher(podName);
    return job.numNodes() > 1 && index.matches() ? Integer.parseInt(index.group(1)) : 0;
  }

  private RankObservation removedRank(String podName) {
    return RankObservation.builder(rankOf(podName), podName)
        .failure(Events.latest(eventsOf(podName), REMOVALS).orElse(DELETED))
        .build();
  }

  private List<CoreV1Event> eventsOf(String key) {
    return events.getOrDefault(key, List.of());
  }

  private boolean isWaiting(PodView pod) {
    return pod.startedAt().isEmpty() && !pod.hasEnded(now);
  }
}
