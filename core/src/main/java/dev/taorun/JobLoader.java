package dev.taorun;

import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.host.Admission;
import dev.taorun.internal.jobfile.JobReader;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Turns a job file into a valid {@link JobSpec}, or reports all of its problems together. */
final class JobLoader {
  private final Admission admission;
  private final Consumer<String> notices;

  JobLoader(Admission admission, Consumer<String> notices) {
    this.admission = admission;
    this.notices = notices;
  }

  JobSpec load(JobFile file) {
    return load(file, false);
  }

  /** For {@code doctor}, which reports a secret that is not set as one of its checks. */
  JobSpec loadDespiteUnsetSecrets(JobFile file) {
    return load(file, true);
  }

  private JobSpec load(JobFile given, boolean allowUnsetSecrets) {
    JobFile file = Inheritance.of(admission, given);
    JobReader.Result read = file.interpret();
    Set<String> unreadable = read.problems().stream().map(Problem::field).collect(toSet());
    Stream<Problem> ofJob =
        problemsOf(read).stream().filter(problem -> !unreadable.contains(problem.field()));
    List<Problem> problems =
        Stream.concat(read.problems().stream(), ofJob)
            .filter(problem -> !(allowUnsetSecrets && isUnsetSecret(problem, read.job())))
            .map(file::locate)
            .toList();
    if (!problems.isEmpty()) {
      throw new InvalidInputException(
          Stream.concat(file.oddSpace().stream(), problems.stream()).toList());
    }
    file.oddSpace().map(Problem::toString).ifPresent(notices);
    return read.job();
  }

  private boolean isUnsetSecret(Problem problem, JobSpec job) {
    return admission.submitterOf(job).unsetSecrets(job).contains(problem);
  }

  /**
   * A policy may refuse a job merely because one of its keys could not be read. In that case the
   * refusal is returned as problems, so that the unreadable key is reported first.
   */
  private List<Problem> problemsOf(JobReader.Result read) {
    try {
      return admission.problemsOf(read.job());
    } catch (NotAllowedException e) {
      if (read.problems().isEmpty()) {
        throw e;
      }
      return e.problems();
    }
  }
}
