package dev.taorun.cli;

import dev.taorun.CredentialException;
import dev.taorun.InvalidInputException;
import dev.taorun.JobNotFoundException;
import dev.taorun.NotAllowedException;
import dev.taorun.PlatformException;
import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.WaitTimeoutException;
import dev.taorun.model.Check;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Optional;

/** The exit codes, and the one place where failures are mapped to them. */
final class ExitCodes {
  static final int SUCCESS = 0;
  static final int FAILED = 1;
  static final int BAD_INPUT = 2;
  static final int REFUSED = 3;
  static final int NO_SUCH_JOB = 4;
  static final int INTERNAL_ERROR = 70;
  static final int TIMED_OUT = 124;
  static final int INTERRUPTED = 130;
  static final int BROKEN_PIPE = 141;

  private record Kind(Class<? extends RuntimeException> type, String label, int exitCode) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind(InvalidInputException.class, "InputError", BAD_INPUT),
          new Kind(NotAllowedException.class, "InputError", BAD_INPUT),
          new Kind(CredentialException.class, "CredentialError", REFUSED),
          new Kind(PlatformException.class, "PlatformError", REFUSED),
          new Kind(StorageException.class, "StorageError", REFUSED),
          new Kind(JobNotFoundException.class, "NotFoundError", NO_SUCH_JOB),
          new Kind(WaitTimeoutException.class, "TimeoutError", TIMED_OUT),
          new Kind(TaorunException.class, "Error", REFUSED));

  private ExitCodes() {}

  static int of(JobStatus end) {
    return end.state() == JobState.COMPLETE ? SUCCESS : FAILED;
  }

  static int of(List<Check> checks) {
    return checks.stream().anyMatch(check -> check.level() == Check.Level.FAIL) ? FAILED : SUCCESS;
  }

  /** Prints the failure and returns its exit code. */
  static int report(Throwable failure, Terminal terminal, boolean verbose) {
    Optional<Kind> kind =
        KINDS.stream().filter(known -> known.type().isInstance(failure)).findFirst();
    terminal.error(
        kind.map(known -> known.label() + ": " + failure.getMessage())
            .orElse(
                "InternalError: "
                    + failure
                    + "\nThis is a fault in taorun or a plugin; --verbose shows where."));
    if (verbose) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      terminal.error(trace.toString());
    }
    return kind.map(Kind::exitCode).orElse(INTERNAL_ERROR);
  }
}
