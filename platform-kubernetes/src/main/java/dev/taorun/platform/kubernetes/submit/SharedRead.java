package dev.taorun.platform.kubernetes.submit;

import dev.taorun.spi.Deadline;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** One read that all who ask within a few seconds share. A failure is told once, and not kept. */
final class SharedRead<T> {
  private static final Duration LIFE = Duration.ofSeconds(3);

  private final Supplier<T> read;
  private Optional<T> value = Optional.empty();
  private Optional<RuntimeException> untold = Optional.empty();
  private Deadline staleAt = Deadline.after(Duration.ZERO);

  SharedRead(Supplier<T> read) {
    this.read = read;
  }

  /** Reads unless the last read is fresh. Returns whether that has worked. */
  synchronized boolean refresh() {
    if (staleAt.hasPassed() || (value.isEmpty() && untold.isEmpty())) {
      value = Optional.empty();
      untold = Optional.empty();
      try {
        value = Optional.of(read.get());
      } catch (RuntimeException e) {
        untold = Optional.of(e);
      }
      staleAt = Deadline.after(LIFE);
    }
    return value.isPresent();
  }

  synchronized T get() {
    if (refresh()) {
      return value.orElseThrow();
    }
    RuntimeException failure = untold.orElseThrow();
    untold = Optional.empty();
    throw failure;
  }
}
