package dev.taorun.cli;

import dev.taorun.CredentialException;
import dev.taorun.PlatformException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;

/**
 * Watches a job. If Ctrl-C or an error ends the watch early, it tells the user that the job is
 * still running.
 */
final class Attachment {
  private Attachment() {}

  interface Watching {
    JobStatus untilEnd() throws InterruptedException;
  }

  static JobStatus during(JobId id, Terminal terminal, Watching watching)
      throws InterruptedException {
    Runnable hint =
        () ->
            terminal.note(
                "detached; the job goes on.\n  Attach again: taorun logs -f %s\n  Stop it:      taorun cancel %s"
                    .formatted(id, id));
    try {
      return withSignalHandler(hint, watching);
    } catch (PlatformException | CredentialException | Terminal.ClosedException e) {
      hint.run();
      throw e;
    }
  }

  static JobStatus withSignalHandler(Runnable handler, Watching watching)
      throws InterruptedException {
    Thread onSignal = new Thread(handler);
    Runtime.getRuntime().addShutdownHook(onSignal);
    try {
      return watching.untilEnd();
    } finally {
      remove(onSignal);
    }
  }

  private static boolean remove(Thread hook) {
    try {
      return Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException alreadyRunning) {
      return false;
    }
  }
}
