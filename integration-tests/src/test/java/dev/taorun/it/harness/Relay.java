package dev.taorun.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.spi.Parallel;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;

/**
 * Passes TCP from a loopback port to one of the test's servers, and can stall or fail as a
 * middlebox does.
 */
public final class Relay implements AutoCloseable {
  private final ServerSocket listener;
  private final URI target;
  private final boolean asProxy;
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final Set<Socket> stalled = ConcurrentHashMap.newKeySet();
  private volatile boolean isCutOff;

  /** As a proxy, it answers CONNECT first, and still reaches only the target. */
  public Relay(URI target, boolean asProxy) throws IOException {
    this.listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    this.target = target;
    this.asProxy = asProxy;
    quietly(
        () -> {
          while (true) {
            Socket client = listener.accept();
            quietly(() -> serve(client));
          }
        });
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** The open connections stay open, and carry nothing more. */
  public void stall() {
    stalled.addAll(sockets);
  }

  /** Closes the open connections, and each new one until {@link #reconnect}. */
  public void cutOff() throws IOException {
    isCutOff = true;
    closeSockets();
  }

  public void reconnect() {
    isCutOff = false;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    closeSockets();
  }

  private void closeSockets() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private void serve(Socket client) throws IOException {
    if (isCutOff) {
      client.close();
      return;
    }
    if (asProxy) {
      StringBuilder request = new StringBuilder();
      while (request.indexOf("\r\n\r\n") < 0) {
        request.append((char) new DataInputStream(client.getInputStream()).readUnsignedByte());
      }
      client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
    }
    Socket server = new Socket(target.getHost(), target.getPort() < 0 ? 443 : target.getPort());
    sockets.addAll(List.of(client, server));
    quietly(() -> pump(client, server));
    pump(server, client);
  }

  private void pump(Socket from, Socket to) throws IOException {
    byte[] buffer = new byte[1 << 16];
    for (int count = from.getInputStream().read(buffer);
        count >= 0;
        count = from.getInputStream().read(buffer)) {
      if (!stalled.contains(from)) {
        to.getOutputStream().write(buffer, 0, count);
      }
    }
    if (!stalled.contains(from)) {
      to.shutdownOutput();
    }
  }

  private interface Io {
    void run() throws IOException;
  }

  /** Ignores I/O errors, because each of the relay's threads ends when its socket is closed. */
  private static void quietly(Io work) {
    Parallel.daemon(
        "relay",
        new FutureTask<>(
            () -> {
              work.run();
              return true;
            }));
  }
}
