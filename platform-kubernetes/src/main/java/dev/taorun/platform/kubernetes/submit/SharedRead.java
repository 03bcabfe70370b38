package dev.taorun.platform.kubernetes.submit;

import dev.taorun.spi.Deadline;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Caches one read for a few seconds, so that concurrent callers share it. A failure is thrown to
 * the callers who were waiting for that read or, if there were none, to the next caller.
 */
final class SharedRead<T> {
  private static final Duration LIFE = Duration.ofSeconds(3);

  private final Supplier<T> read;
  private volatile long reads;
  private Optional<T> value = Optional.empty();
  private Optional<RuntimeException> failure = Optional.empty();
  private Deadline staleAt = Deadline.after(Duration.ZERO);

  SharedRead(Supplier<T> read) {
    this.read = read;
  }

  /** Reads again unless the last result is still fresh. Returns whether there is a value now. */
  boolean refresh() {
    return refresh(reads);
  }

  T get() {
    long readsBefore = reads;
    synchronized (this) {
      if (refresh(readsBefore)) {
        return value.orElseThrow();
      }
      staleAt = Deadline.after(Duration.ZERO);
      throw failure.orElseThrow();
    }
  }

  private synchronized boolean refresh(long readsBefore) {
    if (reads == readsBefore && staleAt.hasPassed()) {
      try {
        value = Optional.of(read.get());
      } catch (RuntimeException e) {
        value = Optional.empty();
        failure = Optional.of(e);
      }
      staleAt = Deadline.after(LIFE);
      reads = readsBefore + 1;
    }
    return value.isPresent();
  }
}
