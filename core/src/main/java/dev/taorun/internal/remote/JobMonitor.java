package dev.taorun.internal.remote;

import dev.taorun.JobNotFoundException;
import dev.taorun.Monitor;
import dev.taorun.PlatformException;
import dev.taorun.TaorunException;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.history.Receipts;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.internal.tracking.Jobs;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.Target;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Parallel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Records how callers' jobs end, before the platform removes them, and announces each end. */
public final class JobMonitor implements Monitor {
  private static final Duration LONGEST_SLEEP = Duration.ofSeconds(10);

  /** Lets a burst of changes cost one look. */
  private static final Duration PAUSE = Duration.ofMillis(250);

  private final Jobs jobs;
  private final Receipts receipts;
  private final Announcer announcer;
  private final Map<Target, MirroredSession> mirrors = new LinkedHashMap<>();
  private final Set<Target> behind = ConcurrentHashMap.newKeySet();
  private final List<Thread> threads = new ArrayList<>();

  private record Handled(Observation job, Optional<Deadline> retryAt) {
    boolean covers(Observation now) {
      return job.equals(now) && retryAt.filter(Deadline::hasPassed).isEmpty();
    }
  }

  /** The jobs are those of every remote caller. */
  public JobMonitor(Jobs jobs, Receipts receipts, Listener listener) {
    this.jobs = jobs;
    this.receipts = receipts;
    this.announcer = new Announcer(jobs.history(), receipts, listener, jobs.settings().notices());
    for (Target target : jobs.scope().orElseThrow().targets()) {
      MirroredSession mirror = new MirroredSession(jobs.sessions().open(target));
      jobs.sessions().replace(target, mirror);
      mirrors.put(target, mirror);
      behind.add(target);
    }
    mirrors.forEach(
        (target, mirror) ->
            threads.add(Parallel.daemon("taorun-monitor", () -> follow(target, mirror))));
    threads.add(Parallel.daemon("taorun-announcer", announcer));
  }

  @Override
  public boolean isCurrent() {
    return behind.isEmpty();
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
    mirrors.forEach((target, mirror) -> jobs.sessions().replace(target, mirror.detach()));
  }

  private void follow(Target target, MirroredSession mirror) {
    Map<JobId, Handled> handled = new HashMap<>();
    boolean failing = false;
    try {
      for (long tick = 0; ; Thread.sleep(PAUSE.toMillis())) {
        tick = mirror.awaitChange(tick, LONGEST_SLEEP);
        try {
          sweep(target, mirror.list(JobQuery.all()), handled);
          behind.remove(target);
          failing = false;
        } catch (RuntimeException e) {
          behind.add(target);
          if (!failing) {
            jobs.settings()
                .notices()
                .accept("Cannot watch " + target + "; trying on. " + e.getMessage());
          }
          failing = true;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void sweep(Target target, List<Observation> live, Map<JobId, Handled> handled) {
    Set<JobId> gone = new HashSet<>(handled.keySet());
    for (Observation job : live) {
      gone.remove(job.jobId());
      Handled before = handled.get(job.jobId());
      if (job.origin().owner().isPresent() && (before == null || !before.covers(job))) {
        record(target, job);
        handled.put(
            job.jobId(),
            new Handled(
                job,
                Optional.of(Deadline.after(LONGEST_SLEEP))
                    .filter(unused -> isUnsettled(job.jobId()))));
      }
    }
    // A job that was canceled can vanish between two looks.
    gone.forEach(
        id -> {
          handled.remove(id);
          recordEnd(target, id);
        });
  }

  /** Whether it has ended, and some of its evidence is still to be saved. */
  private boolean isUnsettled(JobId id) {
    try {
      return jobs.history()
          .find(id)
          .flatMap(JobRecord::outcome)
          .filter(outcome -> !outcome.settled())
          .isPresent();
    } catch (TaorunException unreadable) {
      return false;
    }
  }

  /** Also what another replica has submitted. */
  private void record(Target target, Observation job) {
    if (!job.submitIsUnfinished()) {
      job.origin().request().ifPresent(request -> receipts.add(request, job.jobId()));
    }
    if (!jobs.history().knows(job.jobId())) {
      jobs.history().create(JobRecord.of(job, target));
    }
    if (Statuses.of(job).state().hasEnded()) {
      recordEnd(target, job.jobId());
    }
  }

  /** One job's trouble must not keep the others from being recorded. */
  private void recordEnd(Target target, JobId id) {
    try {
      jobs.on(target, id).recordOutcome();
      announcer.consider(id);
    } catch (JobNotFoundException e) {
      // Its submit failed, and was undone.
      return;
    } catch (PlatformException e) {
      throw e;
    } catch (TaorunException e) {
      jobs.settings().notices().accept("Cannot record how " + id + " ended. " + e.getMessage());
    }
  }
}
