package dev.taorun.platform.kubernetes.client;

import dev.taorun.spi.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import okhttp3.Dispatcher;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.WebSocket;
import okhttp3.WebSocketListener;
import okio.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * A WebSocket to a pod, in Kubernetes' channel protocol: the first byte of each message names the
 * stream that it belongs to.
 */
public final class PodSocket implements AutoCloseable {
  /** The protocol of Kubernetes 1.30 and later, which can close one channel. */
  public static final String WITH_CLOSE = "v5.channel.k8s.io";

  public static final String PLAIN = "v4.channel.k8s.io";

  private static final int CLOSE_SIGNAL = 255;
  private static final int NORMAL_CLOSURE = 1000;
  private static final int CHUNK_BYTES = 32 << 10;
  private static final long MAX_QUEUED_BYTES = 1 << 20;
  private static final Duration WHILE_FULL = Duration.ofMillis(5);

  /** Load balancers drop a connection after about a minute of silence. */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(20);

  private final CompletableFuture<Response> answered = new CompletableFuture<>();
  private final CompletableFuture<Optional<Throwable>> ended = new CompletableFuture<>();
  private final WebSocket socket;
  private volatile String refusal = "";

  /** Gets the messages one at a time. While it blocks, the sender has to wait. */
  public interface Receiver {
    void receive(int channel, byte[] data) throws IOException;
  }

  PodSocket(OkHttpClient http, Request request, Receiver receiver) {
    // The shared dispatcher would limit the number of sockets, and keep the JVM from exiting.
    ExecutorService reader =
        Executors.newSingleThreadExecutor(
            work -> {
              Thread thread = new Thread(work, "taorun-pod-socket");
              thread.setDaemon(true);
              return thread;
            });
    socket =
        http.newBuilder()
            .dispatcher(new Dispatcher(reader))
            .build()
            .newWebSocket(request, new Listener(receiver));
    reader.shutdown();
  }

  /**
   * Waits for the server's answer, and returns its status code, which is 101 if the socket is open.
   */
  int awaitAnswer() throws IOException {
    try {
      return answered.get().code();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    } catch (InterruptedException e) {
      close();
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  /** The server's reason for not opening the socket. */
  String refusal() {
    return refusal;
  }

  /** Returns false if the socket has ended. */
  public boolean send(int channel, byte[] data, int length) {
    while (socket.queueSize() > MAX_QUEUED_BYTES && !ended.isDone()) {
      if (!Deadline.sleep(WHILE_FULL)) {
        return false;
      }
    }
    return socket.send(
        ByteString.of(
            ByteBuffer.allocate(length + 1).put((byte) channel).put(data, 0, length).array()));
  }

  /** Sends the input until it or the socket ends. */
  public void sendAll(int channel, InputStream input) throws IOException {
    byte[] buffer = new byte[CHUNK_BYTES];
    int count = input.read(buffer);
    while (count >= 0 && send(channel, buffer, count)) {
      count = input.read(buffer);
    }
  }

  /**
   * Tells the pod that a channel has no more data. Returns false if the server's protocol cannot.
   */
  public boolean closeChannel(int channel) {
    boolean possible = WITH_CLOSE.equals(answered.join().header("Sec-WebSocket-Protocol"));
    if (possible) {
      send(CLOSE_SIGNAL, new byte[] {(byte) channel}, 1);
    }
    return possible;
  }

  /** Waits for the socket's end, and returns what broke it, unless it was closed in order. */
  public Optional<Throwable> awaitEnd() throws InterruptedException {
    while (true) {
      try {
        return ended.get(KEEP_ALIVE.toSeconds(), TimeUnit.SECONDS);
      } catch (TimeoutException e) {
        // The server ignores an empty message. It would not answer a ping while the pod reads no
        // input.
        socket.send(ByteString.EMPTY);
      } catch (ExecutionException e) {
        return Optional.of(e);
      }
    }
  }

  /** Closes the socket once what is queued has been sent. */
  public void finish() {
    socket.close(NORMAL_CLOSURE, null);
  }

  @Override
  public void close() {
    ended.complete(Optional.empty());
    socket.cancel();
  }

  private final class Listener extends WebSocketListener {
    private final Receiver receiver;

    Listener(Receiver receiver) {
      this.receiver = receiver;
    }

    @Override
    public void onOpen(WebSocket opened, Response response) {
      answered.complete(response);
    }

    @Override
    public void onMessage(WebSocket open, ByteString message) {
      try {
        if (message.size() > 1) {
          receiver.receive(message.getByte(0), message.substring(1).toByteArray());
        }
      } catch (IOException e) {
        ended.complete(Optional.of(new UncheckedIOException(e)));
        open.cancel();
      }
    }

    @Override
    public void onClosing(WebSocket open, int code, String reason) {
      ended.complete(Optional.empty());
      open.close(NORMAL_CLOSURE, null);
    }

    @Override
    public void onFailure(WebSocket failed, Throwable failure, @Nullable Response response) {
      if (response == null) {
        answered.completeExceptionally(failure);
      } else {
        refusal = Reply.messageOf(response);
        answered.complete(response);
      }
      ended.complete(Optional.of(failure));
    }
  }
}
