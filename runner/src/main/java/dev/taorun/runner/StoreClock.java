package dev.taorun.runner;

import dev.taorun.TaorunException;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.StoredObject;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * Tells the time by the store's clock, which all ranks share even if their nodes' clocks differ.
 *
 * <p>The clock is read by writing a small object, a probe, and asking for its modification time. S3
 * gives that time only to the second. So each probe is sent just when the store's second is
 * expected to change, and its result halves the uncertainty, as in a binary search.
 */
final class StoreClock {
  static final int PROBES = 6;

  private static final Duration LIFE_OF_A_READING = Duration.ofMinutes(10);
  private static final long SECOND = 1000;

  private volatile long offset;
  private Deadline nextReading = Deadline.after(Duration.ZERO);

  /** By how many milliseconds the store's clock may be ahead of this node's. */
  record Bounds(long least, long most) {
    /**
     * Derives bounds from one write, which began and ended at these local times and which the store
     * dated as given.
     */
    static Bounds of(long began, long ended, Instant dated) {
      // A file system takes its times from a clock that ticks only every few milliseconds.
      long resolution = dated.equals(dated.truncatedTo(ChronoUnit.SECONDS)) ? SECOND : 10;
      return new Bounds(dated.toEpochMilli() - ended, dated.toEpochMilli() + resolution - began);
    }

    /**
     * Narrows these bounds by newer ones. If the two contradict each other, a clock was set, and
     * the newer bounds replace these.
     */
    Bounds and(Bounds newer) {
      Bounds both = new Bounds(Math.max(least, newer.least), Math.min(most, newer.most));
      return both.least <= both.most ? both : newer;
    }

    long middle() {
      return (least + most) / 2;
    }

    /**
     * Estimates the offset. If the bounds allow 0, the node's clock is trusted, because a time
     * server is more precise than the probes.
     */
    long estimate() {
      return least <= 0 && most >= 0 ? 0 : middle();
    }

    long millisUntilSecondTurns(long now) {
      return SECOND - Math.floorMod(now + middle(), SECOND);
    }
  }

  long now() {
    return of(Instant.now());
  }

  long of(Instant local) {
    return local.toEpochMilli() + offset;
  }

  /** Sets how far the store's clock is ahead of this node's. */
  void setOffset(long millis) {
    offset = millis;
  }

  /**
   * If a reading is due, sets the clock to within a second. Returns a task that sets it more
   * precisely, which takes several seconds.
   */
  Optional<Runnable> readIfDue(Stores stores, Location probe) {
    if (!nextReading.hasPassed()) {
      return Optional.empty();
    }
    return probe(stores, probe)
        .map(
            rough -> {
              nextReading = Deadline.after(LIFE_OF_A_READING);
              if (offset < rough.least() || offset > rough.most()) {
                setOffset(rough.estimate());
              }
              return () -> refine(rough, stores, probe);
            });
  }

  private void refine(Bounds rough, Stores stores, Location probe) {
    Bounds bounds = rough;
    for (int count = 1; count < PROBES; count++) {
      long pause = bounds.millisUntilSecondTurns(System.currentTimeMillis());
      if (!Deadline.sleep(Duration.ofMillis(pause))) {
        return;
      }
      bounds = probe(stores, probe).map(bounds::and).orElse(bounds);
    }
    setOffset(bounds.estimate());
  }

  /**
   * Makes one probe. The result is empty if the store is unreachable or reports no times. Until a
   * probe succeeds, the node's own clock is used.
   */
  private static Optional<Bounds> probe(Stores stores, Location probe) {
    try {
      long began = System.currentTimeMillis();
      stores.write(probe, new byte[0]);
      long ended = System.currentTimeMillis();
      return stores
          .of(probe)
          .stat(probe)
          .flatMap(StoredObject::modifiedAt)
          .map(dated -> Bounds.of(began, ended, dated));
    } catch (TaorunException e) {
      return Optional.empty();
    }
  }
}
