package dev.taorun.internal.tracking;

import dev.taorun.internal.history.JobRecord;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Replica;
import java.util.List;

/**
 * What is known of a job at one moment.
 *
 * @param isFinal whether the job has ended, in a state that no later look can change
 */
public record JobView(JobStatus status, List<Replica> replicas, boolean isFinal) {
  static JobView of(JobRecord.Outcome outcome) {
    return new JobView(outcome.status(), outcome.replicas(), !outcome.isProvisional());
  }
}
