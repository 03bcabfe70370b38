package dev.taorun.http.internal;

import io.javalin.http.HttpStatus;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Limits the total size of the job files that the server works on at once. Reading and planning one
 * takes up to a hundred times its size, so a few large ones together would fill the heap.
 */
final class MemoryBudget {
  /** One largest file, and room for small ones to pass it. */
  private static final int BYTES = Call.MAX_BODY_BYTES + (256 << 10);

  private static final long PATIENCE_SECONDS = 60;

  private final Semaphore free = new Semaphore(BYTES);

  /** A part of the budget, which is given back on closing. */
  final class Share implements AutoCloseable {
    private int bytes;

    /** Gives back what it holds before it waits, so that two shares never wait for each other. */
    void growTo(long wanted) {
      int size = (int) Math.min(wanted, Call.MAX_BODY_BYTES);
      if (size <= bytes) {
        return;
      }
      close();
      try {
        if (free.tryAcquire(size, PATIENCE_SECONDS, TimeUnit.SECONDS)) {
          bytes = size;
          return;
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      throw Refusal.untilLater(
          HttpStatus.SERVICE_UNAVAILABLE, "The server is busy with other large jobs.");
    }

    @Override
    public void close() {
      free.release(bytes);
      bytes = 0;
    }
  }

  Share emptyShare() {
    return new Share();
  }
}
