package dev.taorun.runner;

import dev.taorun.runner.attempts.Facts;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;

/**
 * One rank's data, from one start of the wrapper to its end: the inputs, uploads while the command
 * runs, and a last upload however it ends. It keeps no state that a restart would need.
 */
final class Runner {
  private static final Duration POLL = Duration.ofMillis(20);

  /** After SIGTERM, a wrapper that is silent for this long is dead. */
  private static final Duration SILENCE_AFTER_SIGTERM = Duration.ofSeconds(3);

  private static final int KILLED_EXIT_CODE = 137;

  private final RankContext context;
  private final Control control;
  private final BooleanSupplier terminated;
  private final boolean restarted;
  private final Attempts attempts;
  private final Restorer restorer;
  private Optional<ResultsUploader> uploader = Optional.empty();

  Runner(RankContext context, BooleanSupplier terminated) {
    this.context = context;
    this.control = context.control();
    this.terminated = terminated;
    this.restarted = control.isReady();
    this.attempts =
        context
            .plan()
            .group()
            .<Attempts>map(group -> Coordinator.start(context, group, terminated))
            .orElseGet(() -> new SoleAttempt(context));
    this.restorer = new Restorer(context);
  }

  /** Returns whether the wrapper starts again, for a new attempt. */
  boolean run() throws InterruptedException {
    if (restarted) {
      control.say("the runner was restarted, and carries on");
    }
    // On a thread, so that a cancel need not wait for a long download.
    Thread preparing = Parallel.daemon("inputs", new Preparation(context, attempts, restorer));
    uploadUntilExit();
    Optional<Control.Exit> exit = control.exit();
    Optional<String> failure =
        uploaderFor(attempts.last()).flatMap(results -> results.uploadAll(phaseAfter(exit), exit));
    boolean again = attempts.conclude(outcomeOf(exit, failure));
    if (again) {
      preparing.interrupt();
      preparing.join();
    }
    control.done(failure);
    return again;
  }

  private void uploadUntilExit() {
    Deadline nextUpload = Deadline.after(restarted ? Duration.ZERO : context.plan().syncInterval());
    boolean stopSeen = false;
    while (control.exit().isEmpty()
        && !(terminated.getAsBoolean() && control.wrapperIsSilentFor(SILENCE_AFTER_SIGTERM))
        && Deadline.sleep(POLL)) {
      boolean stopIsNew = !stopSeen && (control.isStopping() || terminated.getAsBoolean());
      stopSeen |= stopIsNew;
      if (stopIsNew || nextUpload.hasPassed()) {
        uploaderFor(attempts.current()).ifPresent(ResultsUploader::uploadChanges);
        nextUpload = Deadline.after(context.plan().syncInterval());
      }
    }
  }

  private Optional<ResultsUploader> uploaderFor(OptionalInt attempt) {
    if (attempt.isEmpty()) {
      return Optional.empty();
    }
    if (uploader.isEmpty()) {
      uploader =
          context
              .results()
              .map(results -> results.inAttempt(attempt.getAsInt()))
              .map(
                  layout ->
                      new ResultsUploader(
                          context,
                          layout,
                          new OutputUploader(
                              context,
                              layout,
                              restarted || layout.attempt() > 1,
                              restorer,
                              attempts::requireRightToWrite)));
    }
    return uploader;
  }

  private Facts.Outcome outcomeOf(Optional<Control.Exit> exit, Optional<String> uploadFailure) {
    if (control.wasStopped(exit)) {
      return Facts.Outcome.STOPPED;
    }
    return uploadFailure.isEmpty() && exit.filter(ended -> ended.code() == 0).isPresent()
        ? Facts.Outcome.SUCCESS
        : Facts.Outcome.FAILURE;
  }

  private static UploadPolicy.Phase phaseAfter(Optional<Control.Exit> exit) {
    return switch (exit.map(Control.Exit::commandCode).orElse(KILLED_EXIT_CODE)) {
      case 0 -> UploadPolicy.Phase.EXITED_CLEANLY;
      case KILLED_EXIT_CODE -> UploadPolicy.Phase.KILLED;
      default -> UploadPolicy.Phase.FAILED;
    };
  }
}
