package dev.taorun.platform.kubernetes.inside;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.client.PodSocket;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.Tunnel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Leads to a port of a pod through the API server, with one WebSocket for each connection. */
public record PodTunnel(KubeClient client, String pod, int port) implements Tunnel {
  private static final String RIGHT = "pods/portforward";
  private static final int DATA = 0;

  /**
   * The protocol cannot close one direction, so a client that has finished sending gets this long
   * for the answer.
   */
  private static final Duration LINGER = Duration.ofSeconds(10);

  /** Checks the user's right now, since the first connection may come much later. */
  public static PodTunnel open(KubeClient client, String pod, int port) {
    if (!client.isAllowed("get", "", RIGHT)) {
      throw KubeClient.lacking(
          RIGHT, "you may not forward ports in the namespace " + client.namespace() + ".");
    }
    return new PodTunnel(client, pod, port);
  }

  @Override
  public void relay(Socket user) throws IOException {
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    OutputStream toUser = user.getOutputStream();
    Set<Integer> begun = new HashSet<>();
    PodSocket.Receiver receiver =
        (channel, data) -> {
          // Each channel starts with the port's number.
          int start = begun.add(channel) ? Short.BYTES : 0;
          (channel == DATA ? toUser : errors).write(data, start, data.length - start);
        };
    try (PodSocket socket =
        client.connect(
            pod,
            "portforward",
            List.of(Map.entry("ports", Integer.toString(port))),
            List.of(PodSocket.PLAIN),
            receiver)) {
      Parallel.daemon("taorun-forward-in", () -> send(user, socket));
      socket.awaitEnd();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    String error = errors.toString(UTF_8);
    if (!error.isEmpty()) {
      throw new IOException(
          error.contains("connection refused") ? "nothing listens on its port " + port : error);
    }
  }

  private static void send(Socket user, PodSocket socket) {
    try {
      socket.sendAll(DATA, user.getInputStream());
      Deadline.sleep(LINGER);
      socket.finish();
    } catch (IOException hungUp) {
      socket.close();
    }
  }
}
