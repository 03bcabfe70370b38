package dev.taorun.platform.kubernetes.submit;

import com.google.gson.JsonObject;
import dev.taorun.model.JobId;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.Marks;
import dev.taorun.platform.kubernetes.observe.Ending;
import dev.taorun.platform.kubernetes.observe.JobObserver;
import io.kubernetes.client.openapi.models.V1DeleteOptions;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1JobSpec;
import io.kubernetes.client.openapi.models.V1JobStatus;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1Preconditions;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/** Ends Jobs. When one is deleted, Kubernetes removes all that it owns. */
public record JobCanceler(KubeClient client) {
  private static final int NOT_FOUND = 404;
  private static final int CONFLICT = 409;

  /**
   * How often to try a conditional delete before deleting unconditionally. A Job with many ranks
   * can change constantly, and must still be stopped.
   */
  private static final int MAX_CAREFUL_TRIES = 3;

  /** A sidecar that notices the job's end by itself gets this long to exit in order. */
  private static final Duration TIME_FOR_SIDECARS = Duration.ofSeconds(5);

  private static final String CANCEL_MARK =
      "{\"metadata\":{\"annotations\":{\"" + Marks.CANCELED_ANNOTATION + "\":\"true\"}}}";

  /**
   * Deletes the Job unless it has completed. A completed Job stays, because it may be the only
   * evidence of the job's success. The delete is therefore conditional on the resource version that
   * was seen to be incomplete.
   */
  public void cancel(JobId id) {
    for (int tries = 0; tries < MAX_CAREFUL_TRIES; tries++) {
      Optional<V1Job> marked = client.patchJob(id, CANCEL_MARK);
      if (marked.isEmpty() || new JobObserver(client).hasCompleted(marked.get())) {
        return;
      }
      V1Preconditions unchanged =
          new V1Preconditions().resourceVersion(marked.get().getMetadata().getResourceVersion());
      if (delete(id, inForeground().preconditions(unchanged))) {
        return;
      }
    }
    delete(id, inForeground());
  }

  /**
   * Sets the back-off limit to 0. Kubernetes then fails the Job itself, and keeps its ended pods.
   */
  public void stopReplacing(JobId id) {
    client.patchJob(id, "{\"spec\":{\"backoffLimit\":0}}");
  }

  /**
   * Gives a Job whose pods outlive its job a deadline, at which Kubernetes deletes those pods. The
   * Job then counts as finished, so its TTL starts and a queue frees its quota. Suspending it would
   * do neither, and deleting it would take the outcome from other clients.
   */
  public void stopEnded(JobId id, Ending ending) {
    Instant now = Instant.now();
    // The earlier of two clocks is used, so that one that runs ahead cannot put the stop off.
    Instant stopAt = ending.finishedAt().filter(now::isAfter).orElse(now).plus(TIME_FOR_SIDECARS);
    long seconds =
        client
            .job(id)
            .map(V1Job::getStatus)
            .map(V1JobStatus::getStartTime)
            .map(start -> Duration.between(start.toInstant(), stopAt).toSeconds())
            .orElse(0L);
    V1Job patch =
        new V1Job()
            .metadata(
                new V1ObjectMeta().putAnnotationsItem(Marks.ENDING_ANNOTATION, ending.encode()))
            .spec(new V1JobSpec().activeDeadlineSeconds(Math.max(1, seconds)));
    client.patchJob(id, KubeJson.toTree(patch).toString());
  }

  /** Removes a Job at once, whatever its state, without marking it as canceled. */
  public void discard(JobId id) {
    delete(id, new V1DeleteOptions().propagationPolicy("Background"));
  }

  /** Foreground deletion keeps the Job, and so its status, visible until its pods have stopped. */
  private static V1DeleteOptions inForeground() {
    return new V1DeleteOptions().propagationPolicy("Foreground");
  }

  /** Returns false if the Job is gone, or fails the preconditions. */
  private boolean delete(JobId id, V1DeleteOptions options) {
    return client
        .callUnless(
            Set.of(NOT_FOUND, CONFLICT),
            () ->
                client
                    .batch()
                    .deleteNamespacedJob(id.value(), client.namespace())
                    .body(options)
                    .buildCall(null),
            JsonObject.class)
        .isPresent();
  }
}
