package dev.taorun.runner;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/**
 * Does everything that must happen before the command starts. At the end it tells the wrapper to
 * start the command, or why the command cannot start.
 */
record Preparation(RankContext context, Attempts attempts, Runnable beforeStart)
    implements Runnable {
  @Override
  public void run() {
    Control control = context.control();
    if (control.isReady() || control.hasFailed()) {
      return;
    }
    try {
      if (context.plan().probe()) {
        tryStores();
      } else if (control.isFirstRound()) {
        storeRecords();
        new InputStager(context).stage();
        if (!context.plan().isElastic()) {
          Restorer restorer = new Restorer(context);
          restorer.restoreEarlierJobs();
          if (context.plan().group().isPresent()) {
            restorer.prefetch();
          }
        }
      }
      int attempt = attempts.join();
      attempts.prepareStart(() -> restoreFor(attempt));
      if (attempt > 1 || !context.plan().resumeFrom().isEmpty()) {
        new ActionRestart(context.seated()).prepare();
      }
      beforeStart.run();
      control.ready();
    } catch (InterruptedException | CancellationException e) {
      // The attempt was canceled, and the wrapper has already been told.
      return;
    } catch (IOException | RuntimeException | LinkageError e) {
      control.failed(Failures.describe(e));
    }
  }

  /**
   * A first attempt restores this late only in an elastic job, whose ranks are not known before.
   */
  private void restoreFor(int attempt) {
    Restorer restorer = new Restorer(context.seated());
    if (attempt == 1) {
      restorer.restoreEarlierJobs();
    } else {
      restorer.restoreOwnJob();
    }
  }

  /**
   * Stores the job's description for the client, which cannot do so itself when the results are on
   * a volume.
   */
  private void storeRecords() throws IOException {
    if (context.rank() == 0 || context.plan().isElastic()) {
      for (String shipped : context.plan().records()) {
        Path file = Path.of(shipped);
        context
            .stores()
            .write(
                context.results().orElseThrow().record(String.valueOf(file.getFileName())),
                Files.readAllBytes(file));
      }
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
}
