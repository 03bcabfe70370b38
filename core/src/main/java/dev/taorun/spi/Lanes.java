package dev.taorun.spi;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs transfers in parallel, as many at once as raise the measured throughput. A store limits the
 * speed of each connection, so a fast node needs many, while a slow one only pays for them. Callers
 * that use one instance at the same time share its lanes.
 *
 * @since 0.2.0
 */
public final class Lanes {
  /** The most transfers that one instance ever runs at once. */
  public static final int MOST = 128;

  private final LaneCount count = new LaneCount();
  private int busy;

  /** Starts with 16 lanes. */
  public Lanes() {}

  /**
   * As {@link Parallel#map}. An interrupt is passed on to the running calls, and stays set.
   *
   * @param bytes about how many bytes the call moves for an item
   * @param call must not use these lanes itself, since it could wait for ever
   * @throws CancellationException if an interrupt kept a call from starting, and none failed
   */
  public <T, R> List<R> map(List<T> items, ToLongFunction<T> bytes, Function<T, R> call) {
    AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
    List<Integer> indexes = IntStream.range(0, items.size()).boxed().toList();
    forEach(
        indexes.stream(),
        index -> bytes.applyAsLong(items.get(index)),
        index -> results.set(index, call.apply(items.get(index))));
    return indexes.stream().map(results::get).toList();
  }

  /**
   * As {@link #map}, for calls with no result. An item is taken only when the one before it has got
   * a lane, so a lazy stream can end the work early.
   */
  public <T> void forEach(Stream<T> items, ToLongFunction<T> bytes, Consumer<T> call) {
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    ExecutorService threads = Executors.newCachedThreadPool(Lanes::daemon);
    boolean cutShort = false;
    try {
      for (Iterator<T> rest = items.iterator(); failure.get() == null && rest.hasNext(); ) {
        T item = rest.next();
        Lane lane = enter(bytes.applyAsLong(item));
        threads.execute(
            () -> {
              try {
                if (failure.get() == null) {
                  call.accept(item);
                  lane.record();
                }
              } catch (RuntimeException | Error e) {
                failure.compareAndSet(null, e);
              } finally {
                leave();
              }
            });
      }
    } catch (InterruptedException e) {
      cutShort = true;
      Thread.currentThread().interrupt();
    } finally {
      awaitEnd(threads);
    }
    Parallel.rethrow(failure.get());
    if (cutShort) {
      throw new CancellationException("the transfer was interrupted");
    }
  }

  private synchronized Lane enter(long bytes) throws InterruptedException {
    while (busy >= count.current()) {
      wait();
    }
    return new Lane(++busy, bytes);
  }

  private synchronized void leave() {
    busy--;
    notifyAll();
  }

  /** One call, from its start. */
  private final class Lane {
    private final long start = System.nanoTime();
    private final int inUse;
    private final long bytes;

    Lane(int inUse, long bytes) {
      this.inUse = inUse;
      this.bytes = bytes;
    }

    void record() {
      synchronized (Lanes.this) {
        count.record(inUse, bytes, System.nanoTime() - start);
      }
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on it.
  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "taorun-lane");
    thread.setDaemon(true);
    // Busy lanes would otherwise starve the JIT compiler, and so keep running interpreted code.
    thread.setPriority(Thread.MIN_PRIORITY);
    return thread;
  }

  /** The wait outlasts an interrupt, because the calls use resources that the caller owns. */
  private static void awaitEnd(ExecutorService threads) {
    threads.shutdown();
    boolean interrupted = false;
    while (!threads.isTerminated()) {
      try {
        threads.awaitTermination(1, TimeUnit.DAYS);
      } catch (InterruptedException e) {
        interrupted = true;
        threads.shutdownNow();
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
