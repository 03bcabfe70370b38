package dev.taorun.internal.server;

import static java.util.stream.Collectors.toMap;

import dev.taorun.Monitor;
import dev.taorun.internal.history.Receipts;
import dev.taorun.internal.tracking.Jobs;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.Target;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Parallel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Records how callers' jobs end, before the platform removes them, and announces each end.
 *
 * <p>It checks every job that the platform or the history has, and change events only make it check
 * sooner. So it also finds a job whose events it missed, or that ended while no server was running.
 */
public final class JobMonitor implements Monitor {
  private static final Duration LONGEST_SLEEP = Duration.ofSeconds(1);

  /** The pause between sweeps, which lets one sweep handle a burst of changes. */
  private static final Duration PAUSE = Duration.ofMillis(250);

  private static final Duration HISTORY_INTERVAL = Duration.ofSeconds(5);

  private final Jobs jobs;
  private final Guard guard;
  private final Map<Target, MirroredSession> mirrors = new LinkedHashMap<>();
  private final Set<Target> behind = ConcurrentHashMap.newKeySet();
  private final List<Thread> threads = new ArrayList<>();

  /** Starts monitoring. {@code jobs} must be scoped to the jobs of all remote callers. */
  public JobMonitor(Jobs jobs, Receipts receipts, Listener listener) {
    this.jobs = jobs;
    this.guard = new Guard(jobs.settings().notices());
    for (Target target : jobs.scope().orElseThrow().targets()) {
      MirroredSession mirror = new MirroredSession(jobs.sessions().open(target));
      jobs.sessions().replace(target, mirror);
      mirrors.put(target, mirror);
      behind.add(target);
    }
    Announcer announcer = new Announcer(receipts, listener, guard);
    for (MirroredSession mirror : mirrors.values()) {
      EndRecorder recorder = new EndRecorder(mirror, jobs, receipts, announcer);
      threads.add(Parallel.daemon("taorun-monitor", new Follower(mirror, recorder)));
    }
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

  private static boolean isOfCaller(Observation job) {
    return job.origin().owner().isPresent();
  }

  /** Follows one target until it is interrupted. */
  private final class Follower implements Runnable {
    private final MirroredSession mirror;
    private final EndRecorder recorder;
    private final Agenda agenda;
    private Deadline nextHistoryScan = Deadline.after(Duration.ZERO);

    Follower(MirroredSession mirror, EndRecorder recorder) {
      this.mirror = mirror;
      this.recorder = recorder;
      this.agenda = new Agenda(recorder, guard);
    }

    @Override
    public void run() {
      boolean failing = false;
      try {
        for (long tick = 0; ; Thread.sleep(PAUSE.toMillis())) {
          tick = mirror.awaitChange(tick, LONGEST_SLEEP);
          Optional<String> failure = guard.failureOf(this::sweep);
          if (failure.isPresent()) {
            behind.add(mirror.target());
            if (!failing) {
              guard.notice("Cannot watch " + mirror.target() + "; trying on. " + failure.get());
            }
          }
          failing = failure.isPresent();
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    private void sweep() {
      Map<JobId, Observation> live =
          mirror.list(JobQuery.all()).stream()
              .filter(JobMonitor::isOfCaller)
              .collect(toMap(Observation::jobId, job -> job));
      behind.remove(mirror.target());
      for (Observation last : mirror.takeLastWords()) {
        if (isOfCaller(last) && recorder.noteRemoval(last)) {
          agenda.reopen(last.jobId());
        }
      }
      if (nextHistoryScan.hasPassed()) {
        nextHistoryScan = Deadline.after(HISTORY_INTERVAL);
        guard.failureOf(() -> agenda.include(jobs.history().ids())).ifPresent(guard::notice);
      }
      agenda.sweep(live);
    }
  }
}
