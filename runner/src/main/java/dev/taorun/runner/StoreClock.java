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
 * The store's clock, which all ranks share, whatever their nodes' clocks say. S3 dates a write only
 * to the second. So each probe is timed for when the store's second should turn, and whether it has
 * turned halves the doubt.
 */
final class StoreClock {
  static final int PROBES = 6;

  private static final Duration LIFE_OF_A_READING = Duration.ofMinutes(10);
  private static final long SECOND = 1000;

  private volatile long offset;
  private Deadline nextReading = Deadline.after(Duration.ZERO);

  /** By how many milliseconds the store's clock may be ahead of this node's. */
  record Bounds(long least, long most) {
    /** From one write, which began and ended at these local times. */
    static Bounds of(long began, long ended, Instant dated) {
      // File systems date by a clock that ticks every few milliseconds.
      long resolution = dated.equals(dated.truncatedTo(ChronoUnit.SECONDS)) ? SECOND : 10;
      return new Bounds(dated.toEpochMilli() - ended, dated.toEpochMilli() + resolution - began);
    }

    /** Bounds that contradict these show that a clock was set, and replace them. */
    Bounds and(Bounds newer) {
      Bounds both = new Bounds(Math.max(least, newer.least), Math.min(most, newer.most));
      return both.least <= both.most ? both : newer;
    }

    long middle() {
      return (least + most) / 2;
    }

    /** A node whose clock may be right is trusted, since time servers do better than probes. */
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

  /** Sets the clock to within a second, and returns the work that sets it more closely. */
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

  /** Empty if the store is away, or tells no times. The node's own clock serves until it does. */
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
