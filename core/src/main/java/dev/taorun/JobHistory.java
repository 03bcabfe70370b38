package dev.taorun;

import dev.taorun.internal.tracking.IdPrefix;
import dev.taorun.internal.tracking.JobRemoval;
import dev.taorun.internal.tracking.Jobs;
import dev.taorun.internal.tracking.Repetition;
import dev.taorun.internal.tracking.Resumption;
import dev.taorun.model.JobId;
import dev.taorun.model.Problem;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Finds earlier jobs, shows them, runs them again and deletes them. See {@link Taorun#history}.
 *
 * @since 0.2.0
 */
public final class JobHistory {
  private final Jobs jobs;

  JobHistory(Jobs jobs) {
    this.jobs = jobs;
  }

  /**
   * Returns the id that starts with this text, for a front end in which people type ids. If none
   * does, the text is taken for a whole id.
   *
   * @throws InvalidInputException if several ids start with it
   * @throws NotAllowedException for a remote caller, who must give whole ids
   */
  public JobId resolve(String prefix) {
    if (jobs.scope().isPresent()) {
      throw new NotAllowedException(
          List.of(Problem.of("", "A remote caller must give a whole id.")));
    }
    return new IdPrefix(jobs, prefix).resolve();
  }

  /** The job file as it was submitted, with what it inherited. Its secrets appear only by name. */
  public JobFile submitted(JobId id) {
    return JobFile.of(new Repetition(jobs, id).submitted(), UnaryOperator.identity());
  }

  /**
   * Returns a job file that runs the job afresh, with the workdir and the spec file as they were
   * when it was submitted. Change it if you need to, then load and submit it. Secrets are found as
   * for {@link Taorun#resumption}. Loading it fails if the workdir's archive is gone.
   */
  public JobFile repetition(JobId id) {
    Resumption next = new Repetition(jobs, id).again();
    return JobFile.of(next.keys(), next.completion());
  }

  /**
   * Works out what deleting the job would remove.
   *
   * @param withResults whether its own folder under the results root goes too
   * @throws InvalidInputException if the job is live, or a live job reads those results
   */
  public Deletion deletion(JobId id, boolean withResults) {
    return JobRemoval.plan(jobs.find(id), withResults);
  }

  /**
   * The jobs that were submitted with this {@code TAORUN_HOME} and had ended by then, oldest first.
   */
  public List<JobId> endedBefore(Instant time) {
    return JobRemoval.overBefore(jobs, time);
  }
}
