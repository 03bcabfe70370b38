package dev.taorun.runner;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.Sources;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * One rank's data, from start to end: the inputs, uploads while the command runs, and a last upload
 * however it ends. It keeps no state that a restart would need.
 */
final class Runner {
  private static final Duration POLL = Duration.ofMillis(40);

  /** After SIGTERM, a wrapper that is silent for this long is dead. */
  private static final Duration SILENCE_AFTER_SIGTERM = Duration.ofSeconds(3);

  private static final int KILLED_EXIT_CODE = 137;

  private final RankContext context;
  private final Control control;
  private final BooleanSupplier terminated;

  Runner(RankContext context, BooleanSupplier terminated) {
    this.context = context;
    this.control = context.control();
    this.terminated = terminated;
  }

  void run() {
    boolean restarted = control.isReady();
    if (restarted) {
      control.say("the runner was restarted, and carries on");
    } else if (!control.hasFailed()) {
      // On a thread, so that a cancel need not wait for a long download.
      Parallel.daemon("inputs", this::stage);
    }
    Optional<ResultsUploader> uploader =
        context
            .plan()
            .results()
            .filter(unused -> !context.plan().probe())
            .map(folder -> new ResultsUploader(context, new ResultsLayout(folder), restarted));
    Deadline nextUpload = Deadline.after(restarted ? Duration.ZERO : context.plan().syncInterval());
    boolean stopSeen = false;
    while (control.exit().isEmpty()
        && !(terminated.getAsBoolean() && control.wrapperIsSilentFor(SILENCE_AFTER_SIGTERM))
        && Deadline.sleep(POLL)) {
      boolean stopIsNew = !stopSeen && (control.isStopping() || terminated.getAsBoolean());
      stopSeen |= stopIsNew;
      if (stopIsNew || nextUpload.hasPassed()) {
        uploader.ifPresent(ResultsUploader::uploadChanges);
        nextUpload = Deadline.after(context.plan().syncInterval());
      }
    }
    Optional<Control.Exit> exit = control.exit();
    control.done(uploader.flatMap(results -> results.uploadAll(phaseAfter(exit), exit)));
  }

  private void stage() {
    try {
      if (context.plan().probe()) {
        tryStores();
      } else {
        new InputStager(context).stage();
      }
      control.ready();
    } catch (IOException | RuntimeException | LinkageError e) {
      control.failed(Failures.describe(e));
    }
  }

  private void tryStores() {
    RunnerPlan plan = context.plan();
    for (RunnerPlan.Input input : plan.inputs()) {
      if (Sources.kindOf(context.stores(), input.source()) == Sources.Kind.NOTHING) {
        throw StorageException.refused(input.source() + " cannot be seen from here", null);
      }
    }
    Stream.concat(
            plan.results().stream(),
            plan.outputs().stream().flatMap(output -> output.ownFolder().stream()))
        .forEach(context.stores()::requireWritable);
  }

  private static UploadPolicy.Phase phaseAfter(Optional<Control.Exit> exit) {
    return switch (exit.map(Control.Exit::commandCode).orElse(KILLED_EXIT_CODE)) {
      case 0 -> UploadPolicy.Phase.EXITED_CLEANLY;
      case KILLED_EXIT_CODE -> UploadPolicy.Phase.KILLED;
      default -> UploadPolicy.Phase.FAILED;
    };
  }
}
