package dev.taorun.platform.kubernetes.observe;

import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.client.Reply;
import dev.taorun.spi.LineSplitter;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one watch open and passes on its events. It never resumes from a resource version, which
 * could have expired: each new watch starts from the current state. That state does not show what
 * was deleted while no watch was open, so {@code onBreak} is called both when a watch ends and when
 * the next one opens.
 */
final class ChangeFeed implements AutoCloseable {
  private static final Duration IDLE_LIMIT = Duration.ofMinutes(5);
  private static final Duration PAUSE_BEFORE_REOPENING = Duration.ofSeconds(1);

  private final KubeClient client;
  private final KubeClient.Operation watch;
  private final Consumer<String> onEvent;
  private final Runnable onBreak;
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile @Nullable Reply reply;

  private ChangeFeed(
      KubeClient client, KubeClient.Operation watch, Consumer<String> onEvent, Runnable onBreak) {
    this.client = client;
    this.watch = watch;
    this.onEvent = onEvent;
    this.onBreak = onBreak;
  }

  /**
   * Starts the feed. While the watch cannot be opened, {@code onBreak} is called every second, so
   * the caller falls back to polling.
   */
  static ChangeFeed start(
      KubeClient client, KubeClient.Operation watch, Consumer<String> onEvent, Runnable onBreak) {
    ChangeFeed feed = new ChangeFeed(client, watch, onEvent, onBreak);
    Parallel.daemon("taorun-watch", feed::run);
    return feed;
  }

  @Override
  public void close() {
    closed.countDown();
    Reply open = reply;
    if (open != null) {
      open.abort();
    }
  }

  private void run() {
    try {
      do {
        readOnce();
      } while (!closed.await(PAUSE_BEFORE_REOPENING.toMillis(), TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void readOnce() {
    try (Reply opened = client.stream(watch, Map.of("watch", "true"), IDLE_LIMIT)) {
      reply = opened;
      if (opened.isSuccessful() && closed.getCount() > 0) {
        onBreak.run();
        new LineSplitter(onEvent).readAll(opened.body());
      }
      onBreak.run();
    } catch (IOException | RuntimeException e) {
      // This makes the caller read the state again. That read either hits the same error and
      // reports it, or replaces the event that was lost. In both cases the feed must keep running.
      onBreak.run();
    }
  }
}
