package dev.taorun.internal.doctor;

import dev.taorun.internal.submit.Probe;
import dev.taorun.internal.submit.Submitter;
import dev.taorun.model.Check;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Checks that one job has the credentials that it needs, and can reach its data from where it will
 * run.
 */
record JobChecks(JobSpec job, Submitter submitter) {
  private static final String FROM_HERE = "data";
  private static final String FROM_A_RANK = "data from a rank";

  /** This is long enough to pull the runner's image. */
  private static final Duration PROBE_LIMIT = Duration.ofMinutes(3);

  List<Check> credentials() {
    List<Problem> unset = submitter.unsetSecrets(job);
    if (unset.isEmpty()) {
      String set = String.join(", ", job.secretEnv()) + " set";
      String message = job.secretEnv().isEmpty() ? "the job asks for none of its own" : set;
      return List.of(Check.ok("credentials", message));
    }
    return unset.stream()
        .map(problem -> Check.fail("credentials", problem.toString(), ""))
        .toList();
  }

  List<Check> data(boolean platformIsUsable) {
    return Doctor.guarded(
        FROM_HERE,
        () ->
            submitter
                .probe(job)
                .map(probe -> dataOf(probe, platformIsUsable))
                .orElse(List.of(Check.ok(FROM_HERE, "the job moves none, so it needs no store"))));
  }

  private static List<Check> dataOf(Probe probe, boolean platformIsUsable) {
    try (probe) {
      String reached = "from this machine, every input exists and every destination is writable";
      List<Check> checks = new ArrayList<>(List.of(Check.ok(FROM_HERE, reached)));
      checks.addAll(
          platformIsUsable
              ? Doctor.guarded(FROM_A_RANK, () -> List.of(verdict(probe.run(PROBE_LIMIT))))
              : List.of(Check.skip(FROM_A_RANK, "not tried until the checks above pass")));
      return checks;
    }
  }

  private static Check verdict(JobStatus probe) {
    return switch (probe.state()) {
      case COMPLETE ->
          Check.ok(
              FROM_A_RANK, "a short-lived rank with no GPU reached every input and destination");
      case ERROR ->
          Check.fail(
              FROM_A_RANK,
              probe.message(),
              "Check that the ranks can reach the store's endpoint, and that no network policy blocks it.");
      default ->
          Check.fail(
              FROM_A_RANK,
              "the test rank did not finish: " + probe.message(),
              "A job with data would wait in the same way.");
    };
  }
}
