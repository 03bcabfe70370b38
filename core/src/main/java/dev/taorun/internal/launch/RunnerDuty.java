package dev.taorun.internal.launch;

import static java.util.stream.Collectors.toSet;

import dev.taorun.model.JobSpec;
import java.util.Set;
import java.util.stream.Stream;

/** The reasons for which a job needs a runner. A job with none of them moves no data. */
public enum RunnerDuty {
  OUTPUTS,
  LOGS,
  RETRIES,

  /** The ranks of a job with {@code min_nodes} agree on each attempt's members. */
  ELASTICITY,

  /** It watches for a stall, and the ranks compare notes through the results root. */
  STALLS,

  /** The workdir is too large to be shipped with the job, and goes through the results root. */
  WORKDIR,
  /** It fetches inputs, or the outputs of the jobs that this one resumes. */
  INPUTS,

  /** It links rank 0, which decides, to the other ranks. */
  LINK;

  /**
   * Whether the job's own keys ask for a runner. Its spec, its workdir or its launcher may still
   * add one.
   */
  public static boolean movesData(JobSpec job) {
    return Stream.of(values()).anyMatch(duty -> duty.isAskedFor(job));
  }

  static Set<RunnerDuty> of(
      JobSpec job, DataLayout data, boolean workdirIsLarge, Teamwork teamwork) {
    return Stream.of(values())
        .filter(
            duty ->
                duty.isAskedFor(job)
                    || switch (duty) {
                      case OUTPUTS -> !data.outputs().isEmpty();
                      case INPUTS -> !data.inputs().isEmpty();
                      case WORKDIR -> workdirIsLarge;
                      case ELASTICITY -> teamwork.isElastic();
                      case LINK -> teamwork.firstRankDecides();
                      case LOGS, RETRIES, STALLS -> false;
                    })
        .collect(toSet());
  }

  private boolean isAskedFor(JobSpec job) {
    return switch (this) {
      case OUTPUTS -> !job.outputs().isEmpty();
      case LOGS -> job.keepLogs();
      case RETRIES -> job.retries() > 0;
      case STALLS -> job.stallTimeout().isPresent();
      case INPUTS -> !job.inputs().isEmpty() || !job.resumeFrom().isEmpty();
      case WORKDIR, ELASTICITY, LINK -> false;
    };
  }
}
