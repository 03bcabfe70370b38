package dev.taorun.platform.kubernetes.submit;

import com.google.gson.JsonObject;
import dev.taorun.model.JobId;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.manifest.Marks;
import io.kubernetes.client.custom.V1Patch;

/** Ends Jobs. When one is deleted, Kubernetes removes all that it owns. */
public record JobCanceler(KubeClient client) {
  private static final int NOT_FOUND = 404;

  /** Foreground deletion keeps the Job, and so its status, visible until its pods have stopped. */
  public void cancel(JobId id) {
    patch(id, "{\"metadata\":{\"annotations\":{\"" + Marks.CANCELED_ANNOTATION + "\":\"true\"}}}");
    delete(id, "Foreground");
  }

  /**
   * With no failures allowed any more, Kubernetes ends the Job itself, and keeps its ended pods.
   */
  public void stopReplacing(JobId id) {
    patch(id, "{\"spec\":{\"backoffLimit\":0}}");
  }

  private void patch(JobId id, String json) {
    client.callUnless(
        NOT_FOUND,
        () ->
            client
                .batch()
                .patchNamespacedJob(id.value(), client.namespace(), new V1Patch(json))
                .buildCall(null),
        JsonObject.class);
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
