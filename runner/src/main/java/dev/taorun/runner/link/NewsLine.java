package dev.taorun.runner.link;

import dev.taorun.spi.Deadline;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The connection on which two runners exchange {@link News}. Repeating it shows a dead node by its
 * silence.
 */
final class NewsLine {
  private static final Duration REPEAT = Duration.ofSeconds(5);
  private static final Duration SILENCE = Duration.ofSeconds(60);

  private final Socket socket;
  private final DataOutputStream output;
  private Optional<News> sent = Optional.empty();
  private Deadline repeat = Deadline.after(REPEAT);

  NewsLine(Socket socket) throws IOException {
    this.socket = socket;
    this.output = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    socket.setSoTimeout((int) SILENCE.toMillis());
  }

  /** Sends the news if it differs from the last, or if that was long ago. */
  void tell(News news) {
    if (sent.equals(Optional.of(news)) && !repeat.hasPassed()) {
      return;
    }
    sent = Optional.of(news);
    repeat = Deadline.after(REPEAT);
    try {
      news.writeTo(output);
    } catch (IOException e) {
      // This ends listen(), which is where a lost connection is dealt with.
      Sockets.closeQuietly(socket);
    }
  }

  /** Passes on what the other end tells, until the connection is lost. */
  void listen(Consumer<News> listener) throws IOException {
    DataInputStream input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    while (true) {
      listener.accept(News.readFrom(input));
    }
  }

  /** Rank 0's address and the follower's own, as the follower's end of the connection has them. */
  List<String> addresses() {
    return List.of(
        socket.getInetAddress().getHostAddress(), socket.getLocalAddress().getHostAddress());
  }
}
