package dev.taorun.platform.kubernetes.observe;

import static java.util.stream.Collectors.groupingBy;

import dev.taorun.InvalidInputException;
import dev.taorun.PlatformException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.Problem;
import dev.taorun.model.Reason;
import dev.taorun.platform.kubernetes.client.AddOns;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.Marks;
import dev.taorun.platform.kubernetes.manifest.NamingRules;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import io.kubernetes.client.openapi.models.CoreV1Event;
import io.kubernetes.client.openapi.models.CoreV1EventList;
import io.kubernetes.client.openapi.models.V1Job;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Takes snapshots of jobs. */
public record JobObserver(KubeClient client) {
  public Optional<Observation> observe(JobId id) {
    // Read the pods before the Job. A cancel marks the Job before it stops the pods, so in this
    // order a pod that a cancel stopped is never mistaken for a failure.
    List<PodView> pods = podsOf(id);
    Optional<JobView> job = client.job(id).map(JobView::new).filter(JobView::isOurs);
    if (job.isEmpty()) {
      return Optional.empty();
    }
    if (!job.get().hasKnownFormat()) {
      throw PlatformException.refused(
          "Job " + id + " was made by a newer taorun. Upgrade to work with it.");
    }
    boolean ended = job.get().success().isPresent() || job.get().failure().isPresent();
    if (ended && pods.stream().anyMatch(pod -> !pod.hasEnded(Instant.now()))) {
      pods = podsOf(id);
    }
    Snapshot snapshot = Snapshot.of(job.get(), pods, Instant.now());
    snapshot = snapshot.withEvents(eventsAbout("uid", snapshot.unexplained()));
    Observation observation =
        snapshot.withEvents(eventsAbout("name", snapshot.removedPods())).toObservation();
    return Optional.of(
        observation.verdict().isPresent()
            ? observation
            : new Holds(new AddOns(client))
                .of(snapshot)
                .map(hold -> heldBy(hold, observation))
                .orElse(observation));
  }

  /** Whether every rank has exited 0. The pods show that a moment before their Job does. */
  public boolean hasCompleted(V1Job found) {
    JobView job = new JobView(found);
    return job.success().isPresent()
        || job.ending().filter(Ending::complete).isPresent()
        || Snapshot.of(job, podsOf(job.id()), Instant.now()).pods().stream()
                .filter(PodView::hasSucceeded)
                .count()
            >= (job.isElastic() ? 1 : job.numNodes());
  }

  /**
   * Gives the reason for the hold to the job, and to each unscheduled rank that has no reason of
   * its own.
   */
  private static Observation heldBy(Reason hold, Observation job) {
    List<RankObservation> ranks =
        job.ranks().stream()
            .map(
                rank ->
                    rank.node().isEmpty() && rank.waitingFor().isEmpty()
                        ? rank.toBuilder().waitingFor(hold).build()
                        : rank)
            .toList();
    return job.withRanks(ranks).toBuilder().reason(hold).build();
  }

  /**
   * Lists the matching jobs with one list call for Jobs and one for pods, however many there are.
   */
  public List<Observation> list(JobQuery query) {
    StringBuilder selector = new StringBuilder(Marks.FORMAT_LABEL);
    for (Map.Entry<String, String> label : query.labels().entrySet()) {
      Optional<Problem> problem =
          NamingRules.checkLabel("label " + label.getKey(), label.getKey(), label.getValue());
      if (problem.isPresent()) {
        throw new InvalidInputException(List.of(problem.get()));
      }
      selector.append(',').append(label.getKey()).append('=').append(label.getValue());
    }
    Map<String, List<PodView>> podsByOwner =
        client.pods(selector.toString()).stream()
            .map(PodView::new)
            .collect(groupingBy(PodView::ownerUid));
    Instant now = Instant.now();
    return client.jobs(selector.toString()).stream()
        .map(JobView::new)
        .filter(job -> job.isOurs() && job.hasKnownFormat())
        .map(
            job ->
                Snapshot.of(job, podsByOwner.getOrDefault(job.uid(), List.of()), now)
                    .toObservation())
        .toList();
  }

  static String podSelector(JobId id) {
    return Marks.JOB_NAME_LABEL + "=" + id;
  }

  private List<PodView> podsOf(JobId id) {
    return client.pods(podSelector(id)).stream().map(PodView::new).toList();
  }

  /** Events only add detail, so a user who may not read them still gets a status. */
  private Map<String, List<CoreV1Event>> eventsAbout(String field, List<String> keys) {
    Map<String, List<CoreV1Event>> events = new HashMap<>();
    for (String key : keys) {
      client
          .callUnless(
              403,
              () ->
                  client
                      .core()
                      .listNamespacedEvent(client.namespace())
                      .fieldSelector("involvedObject." + field + "=" + key)
                      .buildCall(null),
              CoreV1EventList.class)
          .ifPresent(list -> events.put(key, KubeJson.list(list.getItems())));
    }
    return events;
  }
}
