package dev.taorun.kubeflow;

import java.util.regex.Pattern;

/** Carries over the labels of the job and of its pods, which are one set in a job file. */
final class Labels {
  private static final String KUEUE_QUEUE = "kueue.x-k8s.io/queue-name";
  private static final Pattern OF_CONTROLLERS =
      Pattern.compile(
          "(batch\\.kubernetes\\.io|training\\.kubeflow\\.org|taorun\\.dev)/.*"
              + "|controller-uid|job-name|app\\.kubernetes\\.io/managed-by");

  private Labels() {}

  static void carry(Field labels, JobDraft job) {
    for (Field label : labels.entries()) {
      if (OF_CONTROLLERS.matcher(label.key()).matches()) {
        label.drop("it belongs to whatever manages the job");
      } else if (label.key().equals(KUEUE_QUEUE)) {
        job.copy(JobKey.QUEUE, label);
      } else {
        if (job.contradicts(JobKey.LABELS, label.key(), label.peek())) {
          label.note("replaces the job's label of this name");
        }
        job.put(JobKey.LABELS, label.key(), label.text().orElseThrow());
      }
    }
  }
}
