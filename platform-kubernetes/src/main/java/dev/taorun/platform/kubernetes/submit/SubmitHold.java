package dev.taorun.platform.kubernetes.submit;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.Manifests;
import dev.taorun.platform.kubernetes.manifest.Marks;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps a Job from starting until the objects that its pods need exist. Suspending it is not enough
 * where Kueue runs, because Kueue unsuspends whatever it admits.
 *
 * @param queue the queue that the Job asks for, and joins only when it is released
 */
record SubmitHold(Optional<String> queue) {
  /**
   * No queue has this name, so every release of Kueue leaves the Job waiting. Leaving the label out
   * would not do, because Kueue would then put the Job in the namespace's default queue.
   */
  private static final String NO_QUEUE = "taorun-submit-unfinished";

  /**
   * Kueue 0.19 and newer admit no Job that lists a gate here. This also covers a Job that a default
   * queue takes without being asked.
   */
  private static final String GATES_ANNOTATION = "kueue.x-k8s.io/admission-gated-by";

  private static final String GATE = "taorun.dev/submit";

  /** Changes a Job that is yet to be created. */
  static SubmitHold place(Manifests manifests) {
    manifests.hold();
    V1ObjectMeta job = manifests.job().getMetadata().putAnnotationsItem(GATES_ANNOTATION, GATE);
    Optional<String> queue =
        Optional.ofNullable(KubeJson.map(job.getLabels()).get(Marks.QUEUE_LABEL));
    queue.ifPresent(unused -> job.putLabelsItem(Marks.QUEUE_LABEL, NO_QUEUE));
    return new SubmitHold(queue);
  }

  /** Returns the merge patch that ends the hold on the Job, as the API server has stored it. */
  String release(V1Job created) {
    JsonObject annotations = new JsonObject();
    annotations.add(Marks.SUBMITTING_ANNOTATION, JsonNull.INSTANCE);
    String gates = KubeJson.map(created.getMetadata().getAnnotations()).get(GATES_ANNOTATION);
    if (gates != null) {
      // A webhook may have added gates of its own.
      String others =
          Stream.of(gates.split(","))
              .map(String::strip)
              .filter(gate -> !gate.equals(GATE))
              .collect(joining(","));
      annotations.addProperty(GATES_ANNOTATION, others.isEmpty() ? null : others);
    }
    JsonObject metadata = KubeJson.object("annotations", annotations);
    queue.ifPresent(
        name ->
            metadata.add("labels", KubeJson.object(Marks.QUEUE_LABEL, new JsonPrimitive(name))));
    JsonObject patch = KubeJson.object("metadata", metadata);
    // Only Kueue may unsuspend a queued Job, even one that a default queue took.
    if (!KubeJson.map(created.getMetadata().getLabels()).containsKey(Marks.QUEUE_LABEL)) {
      patch.add("spec", KubeJson.object("suspend", new JsonPrimitive(false)));
    }
    return patch.toString();
  }
}
