package dev.taorun.runner;

import dev.taorun.TaorunException;
import dev.taorun.model.Durations;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Ends a rank's command when no rank of the job has printed or changed an output for the job's
 * stall timeout. See {@code wrapper-stall.sh} for the wrapper's part.
 */
final class StallWatch {
  private static final int LOOKS_PER_TIMEOUT = 20;
  private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);
  private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(15);
  private static final Duration QUICK_LOOK = Duration.ofMillis(300);

  /** After an outage of the store, a busy rank needs this many intervals to show that it works. */
  private static final int INTERVALS_TO_CONFIRM = 3;

  private final Control control;
  private final Duration timeout;
  private final Duration interval;
  private final LongSupplier work;
  private final Optional<Pulses> peers;
  private final Ticker clock;

  private long lastWork;
  private boolean pulseIsDue = true;
  private boolean suspecting;
  private Ticker.Timer nextCheck;

  /**
   * Creates the watch of a command that has just started.
   *
   * @param work gives another number whenever the rank has done something
   * @param peers empty for a job with one rank
   */
  StallWatch(
      Control control, Duration timeout, LongSupplier work, Optional<Pulses> peers, Ticker clock) {
    this.control = control;
    this.timeout = timeout;
    this.interval =
        Collections.min(
            List.of(
                LONGEST_INTERVAL,
                Collections.max(List.of(SHORTEST_INTERVAL, timeout.dividedBy(LOOKS_PER_TIMEOUT)))));
    this.work = work;
    this.peers = peers;
    this.clock = clock;
    this.lastWork = work.getAsLong();
    this.nextCheck = clock.after(timeout);
  }

  /** Waits for the command to start, and watches it until it ends. */
  static void watch(RankContext unseated, Attempts attempts, Duration timeout) {
    Control control = unseated.control();
    try {
      while (!control.isRunning()) {
        Ticker.SYSTEM.sleep(QUICK_LOOK);
      }
      RankContext context = unseated.seated();
      int ranks = context.outputRules().ranks();
      Optional<Pulses> peers =
          context
              .results()
              .filter(unused -> ranks > 1)
              .map(
                  results ->
                      new Pulses(
                          context.stores(),
                          results.inAttempt(attempts.current().orElse(1)).pulses(),
                          context.rank(),
                          ranks));
      new StallWatch(control, timeout, new WorkDone(context), peers, Ticker.SYSTEM).run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() throws InterruptedException {
    while (control.isRunning()) {
      if (hasStalled()) {
        endCommand();
        return;
      }
      clock.sleep(interval);
    }
  }

  /**
   * Takes one look. While the store is down nothing is known of the peers, and so nothing stalls.
   */
  boolean hasStalled() {
    long now = work.getAsLong();
    if (now != lastWork) {
      lastWork = now;
      pulseIsDue = true;
      suspecting = false;
      nextCheck = clock.after(timeout);
    }
    try {
      if (pulseIsDue) {
        peers.ifPresent(Pulses::beat);
        pulseIsDue = false;
      }
      return nextCheck.hasPassed() && peers.map(this::areQuiet).orElse(true);
    } catch (TaorunException e) {
      suspecting = false;
      return false;
    }
  }

  private boolean areQuiet(Pulses pulses) {
    Pulses.Reading reading = pulses.read();
    Duration left = timeout.minus(reading.quietFor());
    boolean overdue = left.isNegative() || left.isZero();
    if (reading.anyIsFrozen() || (overdue && suspecting)) {
      return true;
    }
    suspecting = overdue;
    nextCheck = clock.after(overdue ? interval.multipliedBy(INTERVALS_TO_CONFIRM) : left);
    return false;
  }

  private void endCommand() throws InterruptedException {
    String why = "no rank printed or changed an output for " + Durations.format(timeout);
    control.stalled(why);
    // A rank that has ended never answers, and the GPUs must not wait for it.
    Ticker.Timer patience =
        clock.after(interval.multipliedBy(2L * INTERVALS_TO_CONFIRM).plusSeconds(5));
    while (!patience.hasPassed() && !allAreFrozen()) {
      clock.sleep(QUICK_LOOK);
    }
    control.halt(why);
  }

  private boolean allAreFrozen() {
    try {
      return control.isFrozen() && peers.map(Pulses::joinFreeze).orElse(true);
    } catch (TaorunException e) {
      return false;
    }
  }
}
