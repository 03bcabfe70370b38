package dev.taorun.internal.tracking;

import dev.taorun.InvalidInputException;
import dev.taorun.PlatformException;
import dev.taorun.RunningRank;
import dev.taorun.TaorunException;
import dev.taorun.internal.outcome.Ranks;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.Tunnel;
import dev.taorun.spi.Watch;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Accepts connections on the loopback address, and hands each to a platform's tunnel. */
final class PortForwarding implements RunningRank.Forwarding {
  private static final int BACKLOG = 64;
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(10);

  private final TrackedJob job;
  private final RankObservation rank;
  private final int localPort;
  private final Set<Closeable> sockets = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  private PortForwarding(TrackedJob job, RankObservation rank, int localPort) {
    this.job = job;
    this.rank = rank;
    this.localPort = localPort;
  }

  /** For a port that is already where the user wants it. */
  static PortForwarding needless(TrackedJob job, RankObservation rank, int port) {
    return new PortForwarding(job, rank, port);
  }

  static PortForwarding listen(TrackedJob job, RankObservation rank, Tunnel tunnel, int localPort) {
    ServerSocket server;
    try {
      server = new ServerSocket(localPort, BACKLOG, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new InvalidInputException(
          "port",
          "cannot listen on %d (%s). Choose another local port, or 0 for any"
              .formatted(localPort, IoErrors.describe(e)));
    }
    PortForwarding forwarding = new PortForwarding(job, rank, server.getLocalPort());
    forwarding.sockets.add(server);
    Parallel.daemon("taorun-forward", () -> forwarding.accept(server, tunnel));
    return forwarding;
  }

  @Override
  public int localPort() {
    return localPort;
  }

  @Override
  public void awaitEnd() throws InterruptedException {
    try (Watch watch = job.session().watch(job.id())) {
      boolean running = true;
      while (running && !closed) {
        running = mayBeRunning(watch);
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    for (Closeable socket : sockets) {
      try {
        socket.close();
      } catch (IOException e) {
        job.notice("A forwarded connection did not close: " + IoErrors.describe(e));
      }
    }
  }

  private boolean mayBeRunning(Watch watch) throws InterruptedException {
    try {
      return watch.next(LOOK_AGAIN).stream()
          .flatMap(seen -> seen.ranks().stream())
          .anyMatch(now -> now.name().equals(rank.name()) && Ranks.isRunning(now));
    } catch (PlatformException e) {
      if (!e.isUnreachable()) {
        throw e;
      }
      Thread.sleep(LOOK_AGAIN.toMillis());
      return true;
    }
  }

  private void accept(ServerSocket server, Tunnel tunnel) {
    try {
      while (!closed) {
        Socket client = server.accept();
        sockets.add(client);
        Parallel.daemon("taorun-forwarded", () -> relay(client, tunnel));
      }
    } catch (IOException e) {
      report("No more connections are accepted: " + IoErrors.describe(e));
    }
  }

  private void relay(Socket client, Tunnel tunnel) {
    try (client) {
      client.setTcpNoDelay(true);
      tunnel.relay(client);
    } catch (IOException e) {
      report("A connection to rank " + rank.rank() + " failed: " + IoErrors.describe(e));
    } catch (TaorunException e) {
      report(String.valueOf(e.getMessage()));
    } finally {
      sockets.remove(client);
    }
  }

  private void report(String failure) {
    if (!closed) {
      job.notice(failure);
    }
  }
}
