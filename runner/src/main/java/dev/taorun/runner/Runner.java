package dev.taorun.runner;

import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.runner.attempts.Facts;
import dev.taorun.runner.attempts.Protocol;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;

/**
 * Moves one rank's data from one start of the wrapper to its end. It stages the inputs, uploads the
 * outputs while the command runs, and makes a last upload however the command ends. It keeps no
 * state in memory that a restarted runner would need.
 */
final class Runner {
  private static final Duration POLL = Duration.ofMillis(20);

  /**
   * A pass scans the disk this long after its moment, so that it sees a save which began just then.
   */
  private static final Duration SETTLING = Duration.ofMillis(60);

  /** A shell reports a death by a signal as this plus the signal's number. */
  private static final int BY_SIGNAL = 128;

  private static final int BY_SIGKILL = 137;

  private final RankContext context;
  private final Control control;
  private final BooleanSupplier terminated;
  private final boolean restarted;
  private final Attempts attempts;
  private final LinkedRank link;
  private final StoreClock clock = new StoreClock();
  private final FolderWatch folders;
  private final OutputUploader.Watchers watchers;
  private final List<Thread> threads = new ArrayList<>();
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
    this.link = new LinkedRank(context, attempts);
    this.folders = new FolderWatch(context, clock);
    this.watchers =
        new OutputUploader.Watchers(
            clock,
            new Writers(context, control::census),
            new PendingFiles(control::say),
            folders::removals,
            terminated);
  }

  /** Returns whether the wrapper starts again, for a new attempt. */
  boolean run() throws InterruptedException {
    if (restarted) {
      control.say("the runner was restarted, and carries on");
      new AbandonedUploads(context.seated()).discardOwn();
      watchOutputs();
    }
    // The preparation runs on its own thread, so that a cancel need not wait for a long download.
    Thread preparing =
        Parallel.daemon("inputs", new Preparation(context, attempts, this::watchOutputs));
    threads.add(
        Parallel.daemon(
            "writers", new WriterWatch(context, watchers.writers(), watchers.pending())));
    context
        .plan()
        .stalls()
        .ifPresent(
            stalls ->
                threads.add(
                    Parallel.daemon(
                        "stalls", () -> StallWatch.watch(context, attempts, stalls.timeout()))));
    context
        .plan()
        .linkPort()
        .ifPresent(
            port -> threads.add(Parallel.daemon("link-opening", () -> link.openWhenReady(port))));
    uploadUntilExit();
    Optional<Control.Exit> exit = control.exit();
    Optional<String> failure =
        uploaderFor(attempts.last()).flatMap(results -> results.uploadAll(phaseAfter(exit), exit));
    threads.forEach(Thread::interrupt);
    folders.close();
    boolean again = attempts.conclude(outcomeOf(exit, failure));
    link.close();
    if (again) {
      preparing.interrupt();
      preparing.join();
    }
    control.done(failure);
    return again;
  }

  /**
   * Passes happen at whole multiples of the interval, so that all ranks scan at the same moments. A
   * finished save gets a pass between two of them, but only one, so that the interval still limits
   * how much a job that saves all the time uploads.
   */
  private void uploadUntilExit() {
    long interval = context.plan().syncInterval().toMillis();
    long nextPass = restarted ? clock.now() : nextMultiple(interval);
    boolean started = false;
    boolean stopSeen = false;
    boolean mayPassEarly = true;
    SaveWatch saves =
        new SaveWatch(
            Ticker.SYSTEM,
            () -> uploader.map(ResultsUploader::unstoredCheckpoints).orElse(Map.of()),
            watchers.writers());
    while (!control.wrapperIsDone(terminated.getAsBoolean()) && Deadline.sleep(POLL)) {
      if (!started && control.isReady()) {
        started = true;
        readClock();
        uploaderFor(attempts.current()).ifPresent(ResultsUploader::listStart);
        nextPass = restarted ? clock.now() : nextMultiple(interval);
      }
      if (!stopSeen && (control.isStopping() || terminated.getAsBoolean())) {
        stopSeen = true;
        nextPass = clock.now();
      }
      long wait = nextPass + SETTLING.toMillis() - clock.now();
      // A wait of more than two intervals means that the clock was set back.
      if (wait <= 0 || wait > 2 * interval) {
        long time = Math.min(nextPass, clock.now());
        uploaderFor(attempts.current()).ifPresent(results -> results.uploadChanges(time));
        readClock();
        nextPass = nextMultiple(interval);
        mayPassEarly = true;
      } else if (mayPassEarly && saves.seesFinishedSave()) {
        long time = Math.min(nextPass, clock.now() - SETTLING.toMillis());
        uploaderFor(attempts.current()).ifPresent(results -> results.uploadSave(time));
        mayPassEarly = false;
      }
    }
  }

  private long nextMultiple(long interval) {
    return (clock.now() / interval + 1) * interval;
  }

  private void watchOutputs() {
    if (context.seated().rank() == 0 && sharesOutputs()) {
      folders.start();
    }
  }

  private boolean sharesOutputs() {
    return context.seated().outputRules().ranks() > 1 && context.hasOutputs();
  }

  private void readClock() {
    threads.removeIf(thread -> !thread.isAlive());
    context
        .results()
        .filter(unused -> sharesOutputs())
        .flatMap(
            results -> clock.readIfDue(context.stores(), results.clock(context.seated().rank())))
        .ifPresent(refinement -> threads.add(Parallel.daemon("clock", refinement)));
  }

  private Optional<ResultsUploader> uploaderFor(OptionalInt attempt) {
    // In an elastic job, ranks that never start may disagree on their seats, and so on where to
    // write.
    if (attempt.isEmpty() || (context.plan().isElastic() && !control.isReady())) {
      return Optional.empty();
    }
    if (uploader.isEmpty()) {
      uploader =
          context.results().map(results -> uploaderTo(results.inAttempt(attempt.getAsInt())));
    }
    return uploader;
  }

  private ResultsUploader uploaderTo(ResultsLayout layout) {
    RankContext seated = context.seated();
    return new ResultsUploader(
        seated,
        layout,
        new OutputUploader(seated, layout, watchers, restarted, attempts::requireRightToWrite));
  }

  private Facts.Outcome outcomeOf(Optional<Control.Exit> exit, Optional<String> uploadFailure) {
    if (control.wasStopped(exit)) {
      return Facts.Outcome.STOPPED;
    }
    if (exit.filter(Control.Exit::stalled).isPresent() && mayRetryStall()) {
      return Facts.Outcome.STALLED;
    }
    return uploadFailure.isEmpty()
            && control.crash().isEmpty()
            && exit.filter(ended -> ended.code() == 0).isPresent()
        ? Facts.Outcome.SUCCESS
        : Facts.Outcome.FAILURE;
  }

  /**
   * Stalls are counted apart, since a job in a queue has many more attempts than it has retries.
   */
  private boolean mayRetryStall() {
    int retries = context.plan().stalls().map(RunnerPlan.Stalls::retries).orElse(0);
    try {
      return retries > 0
          && new StoredJob(context.stores(), context.results().orElseThrow())
                  .lostAttempts().stream()
                      .filter(lost -> lost.message().equals(Protocol.STALL))
                      .count()
              < retries;
    } catch (TaorunException e) {
      return true;
    }
  }

  private UploadPolicy.Phase phaseAfter(Optional<Control.Exit> exit) {
    int code = exit.map(Control.Exit::commandCode).orElse(BY_SIGKILL);
    if (control.isStopping() && code != BY_SIGKILL) {
      return UploadPolicy.Phase.STOPPED;
    }
    if (code == 0) {
      return UploadPolicy.Phase.SUCCEEDED;
    }
    return code > BY_SIGNAL ? UploadPolicy.Phase.KILLED : UploadPolicy.Phase.FAILED;
  }
}
