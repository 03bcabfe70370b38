package dev.taorun.runner.link;

import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Parallel;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Owns the sockets of one link. Closing them also ends the threads that read them. */
final class Sockets implements AutoCloseable {
  /** Connections that have yet to prove who they are may take no more threads than this. */
  private static final int MAX_UNPROVEN = 256;

  private static final int BACKLOG = 1024;

  private final Set<Closeable> open = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  /** A step that fails if its connection does. */
  interface Work {
    void run() throws IOException;
  }

  /** Reads who is calling, and returns the work to do for that caller. It throws for a stranger. */
  interface Reception {
    Work admit(Socket socket) throws IOException;
  }

  /** Serves each connection to the address on a thread of its own, and returns the port. */
  int listen(InetSocketAddress address, Reception reception) throws IOException {
    ServerSocket server = own(new ServerSocket());
    server.bind(address, BACKLOG);
    Semaphore unproven = new Semaphore(MAX_UNPROVEN);
    start(
        server,
        () -> {
          while (true) {
            unproven.acquireUninterruptibly();
            Socket socket = own(server.accept());
            start(
                socket,
                () -> {
                  Work work;
                  try {
                    socket.setTcpNoDelay(true);
                    work = reception.admit(socket);
                  } finally {
                    unproven.release();
                  }
                  work.run();
                });
          }
        });
    return server.getLocalPort();
  }

  Socket dial(String host, int port) throws IOException {
    Socket socket = own(new Socket(Proxy.NO_PROXY));
    try {
      socket.connect(new InetSocketAddress(host, port), (int) Handshake.PATIENCE.toMillis());
      socket.setTcpNoDelay(true);
      return socket;
    } catch (IOException e) {
      discard(socket);
      throw e;
    }
  }

  /** Passes bytes, and the end of them, both ways. */
  void splice(Socket one, Socket other) {
    AtomicInteger directions = new AtomicInteger(2);
    Closeable both =
        () -> {
          discard(one);
          discard(other);
        };
    for (List<Socket> way : List.of(List.of(one, other), List.of(other, one))) {
      start(
          both,
          () -> {
            way.get(0).getInputStream().transferTo(way.get(1).getOutputStream());
            way.get(1).shutdownOutput();
            if (directions.decrementAndGet() == 0) {
              both.close();
            }
          });
    }
  }

  /**
   * Runs the work on a new thread. Its failure closes what it works on, which is how the other end
   * learns of it.
   */
  private void start(Closeable subject, Work work) {
    Parallel.daemon(
        "link-socket",
        () -> {
          try {
            work.run();
          } catch (IOException e) {
            discard(subject);
          }
        });
  }

  private <T extends Closeable> T own(T socket) {
    open.add(socket);
    if (closed) {
      discard(socket);
    }
    return socket;
  }

  void discard(Closeable socket) {
    open.remove(socket);
    closeQuietly(socket);
  }

  boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    closed = true;
    open.forEach(this::discard);
  }

  static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      System.err.println(IoErrors.describe(e));
    }
  }
}
