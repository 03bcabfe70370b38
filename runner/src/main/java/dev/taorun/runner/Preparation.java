package dev.taorun.runner;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/** All that comes before the command. It ends by telling the wrapper to start, or why it cannot. */
record Preparation(RankContext context, Attempts attempts, Restorer restorer, Runnable beforeStart)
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
        restorer.restoreEarlierJobs();
      }
      int attempt = attempts.join();
      attempts.prepareStart(restorer::restoreOwnJob);
      if (attempt > 1 || !context.plan().resumeFrom().isEmpty()) {
        new ActionRestart(context).prepare();
      }
      beforeStart.run();
      control.ready();
    } catch (InterruptedException | CancellationException e) {
      // The attempt was called off, and the wrapper has been told so.
      return;
    } catch (IOException | RuntimeException | LinkageError e) {
      control.failed(Failures.describe(e));
    }
  }

  /** Where the results lie on a volume, the client could not store the job's description itself. */
  private void storeRecords() throws IOException {
    if (context.rank() == 0) {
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
