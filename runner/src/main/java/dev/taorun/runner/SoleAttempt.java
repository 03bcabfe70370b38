package dev.taorun.runner;

import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.model.LostAttempt;
import dev.taorun.runner.attempts.Facts;
import dev.taorun.spi.Launch;
import java.util.List;
import java.util.OptionalInt;

/**
 * Tracks the attempts of a job whose ranks do not coordinate. Such a job can still have a second
 * attempt, which continues from its outputs: its pods start anew after its Kubernetes Job was
 * suspended, or Slurm has requeued it.
 */
final class SoleAttempt implements Attempts {
  private final RankContext context;

  SoleAttempt(RankContext context) {
    this.context = context;
  }

  @Override
  public int join() {
    return current().orElseGet(() -> begin(context.patiently()));
  }

  @Override
  public void prepareStart(Runnable restore) {
    if (join() > 1) {
      restore.run();
    }
  }

  @Override
  public OptionalInt current() {
    return context.control().attempt();
  }

  @Override
  public OptionalInt last() {
    try {
      return OptionalInt.of(current().orElseGet(() -> begin(Retry.NEVER)));
    } catch (TaorunException e) {
      return OptionalInt.of(1);
    }
  }

  @Override
  public void peerIsStopping(String why) {
    context.control().halt(why);
  }

  @Override
  public void requireRightToWrite() {}

  @Override
  public boolean conclude(Facts.Outcome outcome) {
    return false;
  }

  private int begin(Retry retry) {
    int attempt =
        context
            .results()
            .map(results -> retry.call(() -> attemptOf(new StoredJob(context.stores(), results))))
            .orElse(1);
    context.control().attempt(attempt);
    return attempt;
  }

  private int attemptOf(StoredJob job) {
    String told = System.getenv(Launch.Sidecar.LOSSES_VARIABLE);
    if (told == null) {
      return attemptAfterSuspensions(job);
    }
    List<String> losses = told.lines().toList();
    for (int i = losses.isEmpty() ? 0 : job.lostAttempts().size(); i < losses.size(); i++) {
      job.record(new LostAttempt(i + 1, losses.get(i)));
    }
    return losses.size() + 1;
  }

  private int attemptAfterSuspensions(StoredJob job) {
    StoredJob newest;
    try {
      newest = job.inNewestAttempt();
      // A rank that was killed during its last upload left lists but no exit record, so both are
      // checked.
      if (!newest.hasBegun(context.rank())
          && !newest.wasStopped(context.rank())
          && (context.rank() == 0 || !newest.wasStopped(0))) {
        return newest.layout().attempt();
      }
    } catch (StorageException e) {
      if (e.isUnreachable()) {
        throw e;
      }
      // Write-only credentials could not restore anything either, so this counts as the first
      // attempt.
      return 1;
    }
    LostAttempt lost =
        new LostAttempt(
            newest.layout().attempt(), "the job was suspended, as by a queue that preempts it");
    job.record(lost);
    return lost.attempt() + 1;
  }
}
