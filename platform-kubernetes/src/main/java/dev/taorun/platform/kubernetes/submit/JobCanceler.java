package dev.taorun.platform.kubernetes.submit;

import com.google.gson.JsonObject;
import dev.taorun.model.JobId;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.manifest.Marks;
import io.kubernetes.client.custom.V1Patch;

/** Deletes Jobs. Kubernetes then removes all that they own. */
public record JobCanceler(KubeClient client) {
  private static final int NOT_FOUND = 404;

  /** Foreground deletion keeps the Job, and so its status, visible until its pods have stopped. */
  public void cancel(JobId id) {
    V1Patch mark =
        new V1Patch(
            "{\"metadata\":{\"annotations\":{\"" + Marks.CANCELED_ANNOTATION + "\":\"true\"}}}");
    client.callUnless(
        NOT_FOUND,
        () ->
            client.batch().patchNamespacedJob(id.value(), client.namespace(), mark).buildCall(null),
        JsonObject.class);
    delete(id, "Foreground");
  }

  void delete(JobId id, String propagation) {
    client.callUnless(
        NOT_FOUND,
        () ->
            client
                .batch()
                .deleteNamespacedJob(id.value(), client.namespace())
                .propagationPolicy(propagation)
                .buildCall(null),
        JsonObject.class);
  }
}
