package dev.taorun.http.internal;

import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import io.javalin.http.HttpStatus;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.io.EndPoint;

/**
 * Limits the long-running replies, each of which occupies a thread, and ends followed logs that
 * nobody is reading any more.
 */
@Singleton
final class Streams implements AutoCloseable {
  static final int MAX_OPEN = 300;
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

  private final int limit;
  private final Set<Slot> open = ConcurrentHashMap.newKeySet();
  private final Thread watchdog;
  private volatile boolean closed;

  @Inject
  Streams(ServerSettings settings) {
    this.limit = settings.streams();
    this.watchdog =
        Parallel.daemon(
            "taorun-streams",
            () -> {
              while (Deadline.sleep(CHECK_INTERVAL)) {
                open.forEach(Slot::check);
              }
            });
  }

  synchronized Slot open(Call call) {
    String user = call.caller().user();
    if (open.stream().filter(slot -> slot.call.caller().user().equals(user)).count() >= limit) {
      throw Refusal.untilLater(
          HttpStatus.TOO_MANY_REQUESTS,
          "You have " + limit + " logs and downloads open, which is the limit. Close one.");
    }
    if (open.size() >= MAX_OPEN) {
      throw Refusal.untilLater(
          HttpStatus.TOO_MANY_REQUESTS,
          "The server has " + MAX_OPEN + " logs and downloads open, which is its limit.");
    }
    Slot slot = new Slot(call);
    open.add(slot);
    return slot;
  }

  int count() {
    return open.size();
  }

  /** Ends the followed logs. Downloads may finish. */
  @Override
  public void close() {
    closed = true;
    watchdog.interrupt();
    open.forEach(Slot::check);
  }

  /** One open reply. */
  final class Slot implements AutoCloseable {
    private final Call call;

    private final Thread thread = Thread.currentThread();
    private Optional<EndPoint> watched = Optional.empty();

    private Slot(Call call) {
      this.call = call;
    }

    synchronized void interruptWhenCallerLeaves() {
      // The check for a closed connection discards incoming bytes, so this connection cannot be
      // reused for another request.
      call.context()
          .header("Connection", "close")
          .header("Transfer-Encoding", "chunked")
          .header("X-Accel-Buffering", "no");
      watched = Optional.of(Connections.of(call.context()));
      check();
    }

    private synchronized void check() {
      if (watched
          .filter(connection -> closed || Connections.isClosedByPeer(connection))
          .isPresent()) {
        thread.interrupt();
      }
    }

    @Override
    public synchronized void close() {
      watched = Optional.empty();
      open.remove(this);
      // Clear any interrupt, because the thread goes on to serve other requests.
      Thread.interrupted();
    }
  }
}
