package dev.taorun.kubeflow;

import java.time.Duration;

/** Carries over the limits that a plain Job's spec and Kubeflow's {@code runPolicy} share. */
final class RunPolicy {
  static final String ONLY_LOSSES =
      "a program that fails is not run again. To survive evictions, set 'retries' and 'results_root'";

  private RunPolicy() {}

  static void carry(Field policy, JobDraft job) {
    Field deadline = policy.get("activeDeadlineSeconds");
    deadline
        .count()
        .ifPresent(
            seconds -> {
              job.set(JobKey.TIMEOUT, Duration.ofSeconds(seconds));
              deadline.note(
                  "became 'timeout', which limits each attempt's command, and not the whole job with its waiting");
            });
    Field backoff = policy.get("backoffLimit");
    // It does not become 'retries', which needs a store that no manifest names.
    if (backoff.count().orElse(0) > 0) {
      backoff.note("not carried over; " + ONLY_LOSSES);
    }
    policy
        .get("ttlSecondsAfterFinished")
        .count()
        .ifPresent(seconds -> job.set(JobKey.TTL, Duration.ofSeconds(seconds)));
    Field suspend = policy.get("suspend");
    if (suspend.isTrue()) {
      suspend.note("not carried over; the job starts at its submit, or when its queue admits it");
    }
    policy
        .get("cleanPodPolicy")
        .drop("all ranks stop with the job, and their pods stay for its 'ttl'");
  }

  static void noteRestarts(Field field, String defaultPolicy) {
    String policy = field.text().orElse(defaultPolicy);
    if (!policy.equals("Never")) {
      String what =
          field.isPresent()
              ? "not carried over"
              : "its default, " + policy + ", is not carried over";
      field.note(what + "; " + ONLY_LOSSES);
    }
  }
}
