package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.JobSpec;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.spi.Origin;
import io.kubernetes.client.openapi.models.V1Job;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The labels, annotations and names on live Jobs. Every later release must understand them. */
public final class Marks {
  public static final int FORMAT_VERSION = 1;
  public static final String FORMAT_LABEL = "taorun.dev/format-version";

  /**
   * Set just before a cancel deletes the Job, so that a cancel can be told apart from a failure.
   */
  public static final String CANCELED_ANNOTATION = "taorun.dev/canceled";

  /** Marks a suspended Job until its submit has finished. */
  public static final String SUBMITTING_ANNOTATION = "taorun.dev/submitting";

  /**
   * Marks a Job whose runners restart its ranks together. In such a Job, a failed pod does not
   * necessarily mean that the job has failed.
   */
  public static final String RESTARTS_ANNOTATION = "taorun.dev/restarts-together";

  /** The least number of ranks with which an elastic job runs. */
  public static final String MIN_NODES_ANNOTATION = "taorun.dev/min-nodes";

  /** The remote caller who submitted the job. */
  public static final String OWNER_ANNOTATION = "taorun.dev/owner";

  /** This label and the annotation below hold the two parts of an {@link Origin.Request}. */
  public static final String REQUEST_LABEL = "taorun.dev/request";

  public static final String REQUEST_DIGEST_ANNOTATION = "taorun.dev/request-digest";

  /** Kueue's label on a Job that it manages. Kueue's webhook may add it without being asked. */
  public static final String QUEUE_LABEL = "kueue.x-k8s.io/queue-name";

  public static final String RUNNER_CONTAINER = "taorun-runner";

  /** The resource that {@code gpu_count} counts, unless the annotation below names another. */
  public static final String GPU_RESOURCE = "nvidia.com/gpu";

  public static final String GPU_RESOURCE_ANNOTATION = "taorun.dev/gpu-resource";

  /** Says how a job ended, on a Job that a client had to stop because its pods ran on. */
  public static final String ENDING_ANNOTATION = "taorun.dev/ending";

  public static final String RESULTS_ANNOTATION = "taorun.dev/results-dir";

  /** The name of the container that runs the user's command. A pod may have other containers. */
  public static final String MAIN_CONTAINER = "main";

  /** Kubernetes puts this label on a Job's pods. */
  public static final String JOB_NAME_LABEL = "job-name";

  private static final String MANAGED_BY_LABEL = "app.kubernetes.io/managed-by";

  private Marks() {}

  /** Whether the label is ours or the Job controller's, and so not a user's. */
  public static boolean isReserved(String label) {
    return label.startsWith("taorun.dev/")
        || label.startsWith("batch.kubernetes.io/")
        || Set.of(MANAGED_BY_LABEL, JOB_NAME_LABEL, "controller-uid").contains(label);
  }

  /**
   * Whether a resource is named as device plugins name whole, shared and partitioned GPUs. NVIDIA's
   * domain alone is no sign of one, because it also names network cards.
   */
  public static boolean looksLikeGpu(String resource) {
    return resource.matches("nvidia\\.com/mig-.+|.+/.*gpu.*");
  }

  /** Whether the Job's submit has not finished. */
  public static boolean isHalfSubmitted(V1Job job) {
    return KubeJson.map(job.getMetadata().getAnnotations()).containsKey(SUBMITTING_ANNOTATION);
  }

  public static Map<String, String> labels(JobSpec job) {
    Map<String, String> labels = new LinkedHashMap<>(job.labels());
    labels.put(MANAGED_BY_LABEL, "taorun");
    labels.put(FORMAT_LABEL, Integer.toString(FORMAT_VERSION));
    return labels;
  }
}
