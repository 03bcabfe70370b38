package dev.taorun.internal.launch;

import static java.util.stream.Collectors.toSet;

import dev.taorun.model.JobSpec;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The reasons for which a job needs a runner. A job with none of them moves no data. */
public enum RunnerDuty {
  OUTPUTS,
  LOGS,
  RETRIES,

  /** It watches for a stall, and the ranks compare notes through the results root. */
  STALLS,

  /** The workdir is too large to be shipped with the job, and goes through the results root. */
  WORKDIR,
  /** It fetches inputs, or the outputs of the jobs that this one resumes. */
  INPUTS;

  /** Whether the job's own keys ask for a runner. Its spec or its workdir may still add one. */
  public static boolean movesData(JobSpec job) {
    return !of(job, new DataLayout(List.of(), List.of()), false).isEmpty();
  }

  static Set<RunnerDuty> of(JobSpec job, DataLayout data, boolean workdirIsLarge) {
    return Stream.of(values())
        .filter(
            duty ->
                switch (duty) {
                  case OUTPUTS -> !job.outputs().isEmpty() || !data.outputs().isEmpty();
                  case LOGS -> job.keepLogs();
                  case RETRIES -> job.retries() > 0;
                  case STALLS -> job.stallTimeout().isPresent();
                  case WORKDIR -> workdirIsLarge;
                  case INPUTS ->
                      !job.inputs().isEmpty()
                          || !data.inputs().isEmpty()
                          || !job.resumeFrom().isEmpty();
                })
        .collect(toSet());
  }
}
