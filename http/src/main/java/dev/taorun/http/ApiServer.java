package dev.taorun.http;

import dev.taorun.InvalidInputException;
import dev.taorun.Taorun;
import dev.taorun.http.internal.ServerSettings;
import dev.taorun.http.internal.Service;
import dev.taorun.http.internal.TokenFile;
import dev.taorun.http.internal.Tokens;
import dev.taorun.http.internal.Webhook;
import dev.taorun.model.Caller;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.TlsIdentity;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/**
 * Serves a facade over HTTP, to remote callers. See docs/http.md.
 *
 * <pre>{@code
 * try (Taorun taorun = Taorun.builder().build();
 *     ApiServer server = ApiServer.builder(taorun).tokens(Path.of("tokens.yaml")).start()) {
 *   server.awaitClose();
 * }
 * }</pre>
 */
public final class ApiServer implements AutoCloseable {
  private final Service service;
  private final CountDownLatch closed = new CountDownLatch(1);

  private ApiServer(Service service) {
    this.service = service;
  }

  public static Builder builder(Taorun taorun) {
    return new Builder(taorun);
  }

  /** The URL at which the server listens. */
  public URI url() {
    return service.url();
  }

  public void awaitClose() throws InterruptedException {
    closed.await();
  }

  /**
   * Refuses new calls, cuts off followed logs, and gives other calls 25 s to finish. Jobs keep
   * running, and the facade stays open.
   */
  @Override
  public synchronized void close() {
    if (closed.getCount() > 0) {
      service.drain();
      closed.countDown();
    }
  }

  /** Builds and starts an {@link ApiServer}. */
  public static final class Builder {
    private final Taorun taorun;
    private final Tokens tokens = new Tokens();
    private String host = "127.0.0.1";
    private int port = 8080;
    private Optional<TlsIdentity> tls = Optional.empty();
    private Optional<URI> webhook = Optional.empty();
    private int requestsPerSecond = 50;
    private int streams = 16;
    private Consumer<String> audit =
        line -> System.getLogger("dev.taorun.audit").log(System.Logger.Level.INFO, line);
    private Consumer<String> notices =
        line -> System.getLogger("dev.taorun").log(System.Logger.Level.WARNING, line);

    private Builder(Taorun taorun) {
      this.taorun = taorun;
    }

    /**
     * Adds the callers that a token file lists. If the file is invalid, it throws an {@link
     * InvalidInputException} that lists every problem.
     */
    public Builder tokens(Path file) {
      TokenFile.read(file, tokens);
      return this;
    }

    /** Adds a remote caller, who authenticates with this bearer token. */
    public Builder token(String token, Caller caller) {
      tokens.add(Tokens.digestOf(token), caller);
      return this;
    }

    public Builder host(String host) {
      this.host = host;
      return this;
    }

    /** Sets the port to listen on. With 0, the server picks a free port. */
    public Builder port(int port) {
      if (port < 0 || port > 65535) {
        throw new InvalidInputException("port", "must be from 0 to 65535, not " + port);
      }
      this.port = port;
      return this;
    }

    /** Serves HTTPS with this PEM certificate chain and unencrypted key. */
    public Builder tls(Path certificate, Path key) {
      try {
        tls =
            Optional.of(
                TlsIdentity.parse(Files.readAllBytes(certificate), Files.readAllBytes(key)));
        return this;
      } catch (IOException e) {
        throw new InvalidInputException("tls", IoErrors.describe(e));
      }
    }

    /** Sets the URL to which the final status of each job is posted. */
    public Builder webhook(String url) {
      webhook = Optional.of(Webhook.parse(url));
      return this;
    }

    /** Limits each caller's average rate of requests. A burst may be twice this size. */
    public Builder requestsPerSecond(int limit) {
      requestsPerSecond = positive("rate", limit);
      return this;
    }

    /** How many logs and downloads each caller may have open. */
    public Builder streams(int limit) {
      streams = positive("streams", limit);
      return this;
    }

    /**
     * Sets the receiver of audit lines: one line of JSON for each change that a caller asks for. By
     * default they go to {@link System.Logger}.
     */
    public Builder audit(Consumer<String> receiver) {
      audit = receiver;
      return this;
    }

    /**
     * Sets the receiver of the server's own warnings. By default they go to {@link System.Logger}.
     */
    public Builder notices(Consumer<String> receiver) {
      notices = receiver;
      return this;
    }

    /** Starts the server, and returns once it is listening. */
    public ApiServer start() {
      if (tokens.callers().isEmpty()) {
        throw new InvalidInputException(
            "tokens", "there are none, so nobody could call the server");
      }
      return new ApiServer(
          Service.start(
              taorun,
              tokens,
              new ServerSettings(
                  host, port, tls, webhook, requestsPerSecond, streams, audit, notices)));
    }

    private static int positive(String name, int limit) {
      if (limit < 1) {
        throw new InvalidInputException(name, "must be 1 or more, not " + limit);
      }
      return limit;
    }
  }
}
