package dev.taorun.platform.kubernetes.client;

import dev.taorun.CredentialException;
import dev.taorun.PlatformException;
import dev.taorun.platform.kubernetes.config.ClusterAccess;
import dev.taorun.platform.kubernetes.config.Login;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.TlsIdentity;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import okhttp3.Call;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/** Sends requests to one API server: with credentials, time limits and retries. */
final class Transport implements AutoCloseable {
  private static final int MAX_ATTEMPTS = 6;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

  /**
   * No further attempt starts after this long, so that a silent server does not cost six timeouts.
   */
  private static final Duration RETRY_WINDOW = Duration.ofSeconds(45);

  private final ClusterAccess access;
  private Optional<TlsIdentity> certificate;
  private OkHttpClient http;

  /** Turns a reply into a result. An {@link IOException} counts as a failed attempt. */
  interface Reader<T> {
    T read(Reply reply) throws IOException;
  }

  Transport(ClusterAccess access) {
    this.access = access;
    this.certificate = credentials().certificate();
    this.http = build(certificate);
  }

  synchronized OkHttpClient http() {
    return http;
  }

  /**
   * Sends the request, and retries after a reply that is worth it or a broken connection. The
   * reader must close the reply, or pass it on.
   *
   * @param idleLimit for a stream, how long it may be silent. It replaces the limit on the whole
   *     call
   */
  <T> T send(Request request, Optional<Duration> idleLimit, Reader<T> reader) {
    Deadline window = Deadline.after(RETRY_WINDOW);
    boolean delivered = false;
    for (int attempt = 1; ; attempt++) {
      Duration pause = FIRST_PAUSE.multipliedBy(1L << (attempt - 1));
      String problem;
      IOException cause = null;
      try {
        Reply reply = authenticated(request, idleLimit);
        if (!reply.isWorthRetrying()) {
          return reader.read(reply);
        }
        try (reply) {
          delivered |= reply.code() >= 500;
          problem = reply.message();
          pause = reply.retryAfter().orElse(pause);
        }
      } catch (IOException e) {
        rejectUntrusted(e);
        delivered |= !failedToConnect(e);
        problem = IoErrors.describe(e);
        cause = e;
      }
      if (attempt == MAX_ATTEMPTS
          || window.hasPassed()
          || timedOutConnecting(cause)
          || !sleep(pause)) {
        String message =
            "The Kubernetes API at "
                + access.endpoint().url()
                + " could not be reached or could not answer: "
                + problem;
        throw delivered && !request.method().equals("GET")
            ? PlatformException.unanswered(message, cause)
            : PlatformException.unreachable(message, cause);
      }
    }
  }

  /**
   * Opens a WebSocket. It is not tried again after a failure, which may have come after a command
   * had started.
   *
   * @param right the permission that the request needs
   */
  PodSocket upgrade(Request request, String right, PodSocket.Receiver receiver) {
    try {
      Login.Credentials credentials = credentials();
      PodSocket socket =
          new PodSocket(httpFor(credentials.certificate()), signed(request, credentials), receiver);
      if (socket.awaitAnswer() == 401 && access.login().renew(credentials)) {
        credentials = credentials();
        socket =
            new PodSocket(
                httpFor(credentials.certificate()), signed(request, credentials), receiver);
      }
      return switch (socket.awaitAnswer()) {
        case 101 -> socket;
        case 401 -> throw expired();
        case 403 -> throw KubeClient.lacking(right, socket.refusal());
        default -> throw PlatformException.refused("Kubernetes refused: " + socket.refusal());
      };
    } catch (IOException e) {
      rejectUntrusted(e);
      throw PlatformException.unreachable(
          "The Kubernetes API at "
              + access.endpoint().url()
              + " could not be reached: "
              + IoErrors.describe(e),
          e);
    }
  }

  private CredentialException expired() {
    return access.rejected(
        access.endpoint().url() + " rejected the credentials (401); they may have expired", null);
  }

  @Override
  public synchronized void close() {
    // An idle connection would delay the JVM's exit.
    http.connectionPool().evictAll();
  }

  private Reply authenticated(Request request, Optional<Duration> idleLimit) throws IOException {
    Login.Credentials credentials = credentials();
    Reply reply = execute(request, credentials, idleLimit);
    if (reply.code() == 401 && access.login().renew(credentials)) {
      reply.close();
      reply = execute(request, credentials(), idleLimit);
    }
    if (reply.code() == 401) {
      reply.close();
      throw expired();
    }
    return reply;
  }

  private Reply execute(
      Request request, Login.Credentials credentials, Optional<Duration> idleLimit)
      throws IOException {

    OkHttpClient shared = httpFor(credentials.certificate());
    Call call =
        idleLimit
            .map(limit -> shared.newBuilder().callTimeout(Duration.ZERO).readTimeout(limit).build())
            .orElse(shared)
            .newCall(signed(request, credentials));
    return new Reply(call, call.execute());
  }

  private Request signed(Request request, Login.Credentials credentials) {
    Request.Builder signed = request.newBuilder();
    credentials.authorization().ifPresent(value -> signed.header("Authorization", value));
    access.headers().forEach(header -> signed.addHeader(header.getKey(), header.getValue()));
    return signed.build();
  }

  /** A renewed certificate needs new connections. */
  private synchronized OkHttpClient httpFor(Optional<TlsIdentity> current) {
    if (!current.equals(certificate)) {
      close();
      http = build(current);
      certificate = current;
    }
    return http;
  }

  private OkHttpClient build(Optional<TlsIdentity> current) {
    try {
      return HttpClients.build(access.endpoint(), current);
    } catch (IOException e) {
      throw access.rejected(IoErrors.describe(e), e);
    }
  }

  private Login.Credentials credentials() {
    try {
      return access.login().credentials();
    } catch (IOException e) {
      throw access.rejected(IoErrors.describe(e), e);
    }
  }

  private void rejectUntrusted(IOException failure) {
    if (failure instanceof SSLPeerUnverifiedException
        || failure.getCause() instanceof CertificateException) {
      String why =
          "the certificate of "
              + access.endpoint().url()
              + " is not trusted, or is for another name; check certificate-authority and tls-server-name";
      throw access.rejected(why, failure);
    }
  }

  private static boolean failedToConnect(IOException failure) {
    return failure instanceof ConnectException
        || failure instanceof NoRouteToHostException
        || failure instanceof UnknownHostException
        || failure instanceof SSLHandshakeException
        || timedOutConnecting(failure);
  }

  private static boolean timedOutConnecting(@Nullable IOException failure) {
    return failure instanceof SocketTimeoutException
        && String.valueOf(failure.getMessage()).toLowerCase(Locale.ROOT).startsWith("connect");
  }

  /**
   * Sleeps with jitter, so that many clients do not retry at the same time. Returns false if it is
   * interrupted.
   */
  private static boolean sleep(Duration pause) {
    long millis = Math.min(pause.toMillis(), LONGEST_PAUSE.toMillis());
    return Deadline.sleep(
        Duration.ofMillis(millis + ThreadLocalRandom.current().nextLong(millis / 4 + 1)));
  }
}
