package dev.taorun.workflow.drive;

import dev.taorun.CredentialException;
import dev.taorun.JobFile;
import dev.taorun.JobGroup;
import dev.taorun.JobNotFoundException;
import dev.taorun.PlatformException;
import dev.taorun.StorageException;
import dev.taorun.Taorun;
import dev.taorun.TaorunException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import dev.taorun.workflow.definition.Sweep;
import dev.taorun.workflow.plan.Member;
import dev.taorun.workflow.plan.Score;
import dev.taorun.workflow.plan.Sighting;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Sees one member's job from its submit to its end, on a thread of its own, and reports what it
 * sees.
 */
final class Tender {
  private static final Duration PAUSE_AFTER_REFUSAL = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);
  private static final Duration TICK = Duration.ofMillis(200);

  /** Early stopping needs fresh metrics. Otherwise they are only shown. */
  private static final Duration QUICK_READS = Duration.ofSeconds(2);

  private static final Duration SLOW_READS = Duration.ofSeconds(5);

  /** Up to this many points cost one small read, and thinning keeps the best value. */
  private static final int POINTS = 1500;

  private final JobGroup group;
  private final Taorun client;
  private final Member member;
  private final JobId id;
  private final Optional<Sweep> sweep;
  private final Consumer<UnaryOperator<Member>> changes;
  private volatile boolean unwanted;
  private volatile boolean dismissed;
  private boolean started;
  private Sighting seen;

  Tender(
      JobGroup group,
      Member member,
      Optional<Sweep> sweep,
      Consumer<UnaryOperator<Member>> changes) {
    this.group = group;
    this.client = group.client();
    this.member = member;
    this.id = group.memberId(member.name());
    this.sweep = sweep;
    this.changes = changes;
    this.seen = member.seen();
  }

  void stop() {
    unwanted = true;
  }

  /**
   * Ends the tending and leaves the job running. It waits for a submit that is under way, which
   * must still notice a cancel of the group.
   */
  synchronized void dismiss() {
    dismissed = true;
  }

  private void requireEmployed() throws InterruptedException {
    if (dismissed) {
      throw new InterruptedException();
    }
  }

  /**
   * A full cluster, an outage and expired credentials are all waited out, so that they cost no
   * trial.
   */
  void tend(Supplier<JobFile> job) throws InterruptedException {
    Duration pause = PAUSE_AFTER_REFUSAL;
    while (true) {
      requireEmployed();
      try {
        Sighting last =
            start(job) ? follow() : seen.saying(JobState.CANCELED, "Canceled before it started");
        changes.accept(current -> current.ended(last));
        return;
      } catch (TaorunException e) {
        if (!mayPass(e)) {
          changes.accept(
              current ->
                  current.ended(seen.saying(JobState.ERROR, String.valueOf(e.getMessage()))));
          return;
        }
        report(
            seen.saying(
                seen.state(),
                (started ? "It cannot be watched at the moment. " : "Waits to be submitted. ")
                    + e.getMessage()));
        Thread.sleep(pause.toMillis());
        pause = Collections.min(List.of(pause.plusSeconds(1), LONGEST_PAUSE));
      }
    }
  }

  private boolean mayPass(TaorunException failure) {
    if (started) {
      return !(failure instanceof JobNotFoundException);
    }
    return failure instanceof CredentialException
        || (failure instanceof PlatformException platform
            && (platform.isFull() || platform.isUnreachable()))
        || (failure instanceof StorageException storage && storage.isUnreachable());
  }

  /** Returns false if there is no job, and none is wanted. */
  private boolean start(Supplier<JobFile> job) throws InterruptedException {
    if (started || unwanted) {
      started = started || group.locate(id);
      return started;
    }
    if (member.run() > 1) {
      // The last run may still be storing the outputs that this one starts from.
      JobId last = group.memberId(member.nameOfRun(member.run() - 1));
      if (group.locate(last)) {
        client.await(last);
      }
    }
    submit(job.get());
    return true;
  }

  private synchronized void submit(JobFile job) throws InterruptedException {
    requireEmployed();
    group.start(id, job);
    started = true;
    // Whoever canceled the group while this job was being submitted has found nothing to cancel.
    if (new Logbook(group).read().standing().state() == JobState.CANCELED) {
      client.cancel(id);
    }
  }

  private Sighting follow() throws InterruptedException {
    FutureTask<JobStatus> end = new FutureTask<>(() -> client.await(id));
    Parallel.daemon("await-" + id, end);
    Duration interval = sweep.flatMap(Sweep::halving).isPresent() ? QUICK_READS : SLOW_READS;
    Deadline nextRead = Deadline.after(QUICK_READS);
    boolean canceled = false;
    try {
      while (true) {
        requireEmployed();
        if (unwanted && !canceled) {
          client.cancel(id);
          canceled = true;
        }
        try {
          return explained(sightingOf(end.get(TICK.toMillis(), TimeUnit.MILLISECONDS)));
        } catch (TimeoutException stillRunning) {
          if (nextRead.hasPassed()) {
            report(sightingOf(client.status(id)));
            nextRead = Deadline.after(interval);
          }
        }
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    } finally {
      end.cancel(true);
    }
  }

  private Sighting sightingOf(JobStatus status) {
    Score score =
        sweep
            .filter(unused -> status.state() != JobState.PENDING)
            .map(own -> member.score().after(client.series(id, POINTS), own))
            .orElse(seen.score());
    return new Sighting(status.state(), status.message(), status.metrics(), score);
  }

  private Sighting explained(Sighting last) {
    return last.state() != JobState.ERROR
        ? last
        : client
            .failureAnalysis(id)
            .map(why -> last.saying(last.state(), last.message() + ". " + why.suggestion()))
            .orElse(last);
  }

  private void report(Sighting now) {
    seen = now;
    changes.accept(current -> current.running(now));
  }
}
