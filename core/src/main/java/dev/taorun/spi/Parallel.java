package dev.taorun.spi;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs blocking calls in parallel. */
public final class Parallel {
  private Parallel() {}

  /**
   * Applies the call to every item, at most {@code limit} at a time, and returns the results in the
   * items' order. After a failure no further call starts, and the first failure is thrown once the
   * running calls have ended.
   */
  public static <T, R> List<R> map(List<T> items, int limit, Function<T, R> call) {
    AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
    AtomicInteger next = new AtomicInteger();
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    Runnable worker =
        () -> {
          for (int i = next.getAndIncrement();
              i < items.size() && failure.get() == null;
              i = next.getAndIncrement()) {
            try {
              results.set(i, call.apply(items.get(i)));
            } catch (RuntimeException | Error e) {
              failure.compareAndSet(null, e);
            }
          }
        };
    List<Thread> helpers =
        IntStream.range(1, Math.min(limit, items.size()))
            .mapToObj(n -> daemon("taorun-worker", worker))
            .toList();
    worker.run();
    joinAll(helpers);
    rethrow(failure.get());
    return IntStream.range(0, items.size()).mapToObj(results::get).toList();
  }

  static void rethrow(@Nullable Throwable failure) {
    if (failure instanceof RuntimeException exception) {
      throw exception;
    }
    if (failure instanceof Error error) {
      throw error;
    }
  }

  /** As {@link #map}, for calls with no result. */
  public static <T> void forEach(List<T> items, int limit, Consumer<T> call) {
    map(
        items,
        limit,
        item -> {
          call.accept(item);
          return true;
        });
  }

  /** Starts a thread that does not keep the program from exiting. */
  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /**
   * Waits for the threads. An interrupt is passed on to them, but the wait continues, because they
   * use resources that the caller owns.
   */
  private static void joinAll(List<Thread> threads) {
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
          threads.forEach(Thread::interrupt);
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
