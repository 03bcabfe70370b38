package dev.taorun.platform.kubernetes.observe;

import dev.taorun.model.Reason;
import dev.taorun.platform.kubernetes.manifest.Marks;
import java.util.regex.Pattern;

/** Explains an out-of-memory kill under a limit that the pod has although its Job does not. */
public final class ImposedLimit {
  /** How the message of such a failure begins. */
  public static final String OPENING = "it went over the memory limit of ";

  /** The API server notes here each default that it took from a LimitRange. */
  private static final String DEFAULTS_ANNOTATION = "kubernetes.io/limit-ranger";

  private static final Pattern DEFAULTED_MEMORY =
      Pattern.compile("memory[^;]* limit for container " + Marks.MAIN_CONTAINER + "(;|$)");

  private ImposedLimit() {}

  /** Returns the failure, with the limit and its source if the job did not set that limit. */
  static Reason explain(Reason failure, PodView pod, JobView job) {
    if (!failure.code().equals("OOMKilled") || job.limit("memory").isPresent()) {
      return failure;
    }
    String source =
        DEFAULTED_MEMORY.matcher(pod.annotation(DEFAULTS_ANNOTATION).orElse("")).find()
            ? "the namespace's LimitRange sets by default"
            : "the cluster's admission rules gave its pod";
    return pod.memoryLimit()
        .map(limit -> new Reason(failure.code(), OPENING + limit + " that " + source))
        .orElse(failure);
  }
}
