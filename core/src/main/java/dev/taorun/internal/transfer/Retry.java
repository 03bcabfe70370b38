package dev.taorun.internal.transfer;

import dev.taorun.StorageException;
import dev.taorun.spi.Deadline;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Repeats a call while its store is unreachable.
 *
 * @param patience how long after its first failure a call is given up
 * @param onOutage receives the first failure of each call that finds the store unreachable
 */
public record Retry(Duration patience, Consumer<StorageException> onOutage) {
  public static final Retry NEVER = new Retry(Duration.ZERO, failure -> {});

  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 2000;

  public <T> T call(Supplier<T> attempt) {
    Deadline deadline = null;
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        return attempt.get();
      } catch (StorageException e) {
        if (deadline == null && e.isUnreachable()) {
          deadline = Deadline.after(patience);
          onOutage.accept(e);
        }
        if (deadline == null
            || !e.isUnreachable()
            || deadline.hasPassed()
            || !Deadline.sleep(Duration.ofMillis(pause))) {
          throw e;
        }
      }
    }
  }

  public void run(Runnable attempt) {
    call(
        () -> {
          attempt.run();
          return true;
        });
  }
}
