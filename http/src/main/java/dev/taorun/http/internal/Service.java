package dev.taorun.http.internal;

import com.google.inject.Guice;
import com.google.inject.ProvisionException;
import dev.taorun.InvalidInputException;
import dev.taorun.Monitor;
import dev.taorun.Taorun;
import dev.taorun.TaorunException;
import dev.taorun.spi.TlsIdentity;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.http.HttpResponseException;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.UUID;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** A running server, from its start to its graceful shutdown. */
@Singleton
public final class Service {
  private static final Duration DRAIN_LIMIT = Duration.ofSeconds(25);

  /** Each open stream occupies a thread, so ordinary requests need threads beyond those. */
  private static final int MAX_THREADS = Streams.MAX_OPEN + 200;

  private final ServerSettings settings;
  private final Monitor monitor;
  private final Gate gate;
  private final Streams streams;
  private final GroupDrivers drivers;
  private final Javalin javalin;

  @Inject
  Service(
      ServerSettings settings,
      Monitor monitor,
      Gate gate,
      Streams streams,
      GroupDrivers drivers,
      Routes routes,
      Problems problems) {
    this.settings = settings;
    this.monitor = monitor;
    this.gate = gate;
    this.streams = streams;
    this.drivers = drivers;
    this.javalin =
        Javalin.create(
            config -> {
              config.startup.showJavalinBanner = false;
              config.startup.showOldJavalinVersionWarning = false;
              config.http.compressionStrategy = CompressionStrategy.NONE;
              config.http.prefer405over404 = true;
              config.jetty.threadPool = new QueuedThreadPool(MAX_THREADS);
              config.jetty.addConnector(this::connector);
              config.jetty.modifyServer(server -> server.setErrorHandler(new EarlyProblems()));
              config.routes.exception(Exception.class, problems::answer);
              config.routes.exception(HttpResponseException.class, problems::answer);
              for (Route route : routes.all()) {
                config.routes.addHttpHandler(
                    route.method(), route.path(), context -> gate.serve(route, context));
              }
            });
  }

  public static Service start(Taorun taorun, Tokens tokens, ServerSettings settings) {
    boolean loopback = addressOf(settings).isLoopbackAddress();
    Service service = create(new ServerModule(taorun, tokens, settings));
    try {
      service.javalin.start();
    } catch (RuntimeException e) {
      service.monitor.close();
      service.streams.close();
      throw new TaorunException(
          "Cannot listen on "
              + settings.host()
              + " port "
              + settings.port()
              + ": "
              + rootOf(e).getMessage()
              + ". Choose another host or port.",
          e);
    }
    if (!loopback && settings.tls().isEmpty()) {
      settings
          .notices()
          .accept(
              "Warning: listening on "
                  + settings.host()
                  + " without TLS, so tokens and keys cross the network as plain text. Give it a certificate, or put it behind a proxy that has one.");
    }
    service.drivers.start();
    return service;
  }

  public URI url() {
    String host = settings.host().contains(":") ? "[" + settings.host() + "]" : settings.host();
    return URI.create(
        (settings.tls().isPresent() ? "https" : "http") + "://" + host + ":" + javalin.port());
  }

  public void drain() {
    gate.close();
    streams.close();
    gate.awaitIdle(DRAIN_LIMIT);
    drivers.close();
    javalin.stop();
    monitor.close();
  }

  private static Service create(ServerModule module) {
    try {
      return Guice.createInjector(module).getInstance(Service.class);
    } catch (ProvisionException e) {
      throw e.getCause() instanceof TaorunException ours ? ours : e;
    }
  }

  private ServerConnector connector(Server server, HttpConfiguration http) {
    http.setSendServerVersion(false);
    // A result's name may contain any character. Allowing such paths is safe, because no request
    // path is ever used as a file's path.
    http.setUriCompliance(
        UriCompliance.DEFAULT.with(
            "results",
            UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
            UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS));
    ServerConnector connector;
    if (settings.tls().isPresent()) {
      http.addCustomizer(new SecureRequestCustomizer(false));
      connector =
          new ServerConnector(server, sslOf(settings.tls().get()), new HttpConnectionFactory(http));
    } else {
      connector = new ServerConnector(server, new HttpConnectionFactory(http));
    }
    connector.addEventListener(new Connections.KeepAlive());
    connector.setHost(settings.host());
    connector.setPort(settings.port());
    connector.setAcceptQueueSize(MAX_THREADS);
    return connector;
  }

  private static SslContextFactory.Server sslOf(TlsIdentity identity) {
    String password = UUID.randomUUID().toString();
    try {
      KeyStore keys = KeyStore.getInstance("PKCS12");
      keys.load(null, null);
      keys.setKeyEntry(
          "server",
          identity.key(),
          password.toCharArray(),
          identity.chain().toArray(X509Certificate[]::new));
      SslContextFactory.Server ssl = new SslContextFactory.Server();
      ssl.setKeyStore(keys);
      ssl.setKeyStorePassword(password);
      return ssl;
    } catch (GeneralSecurityException | IOException e) {
      throw new InvalidInputException(
          "tls", "the certificate chain cannot be used: " + e.getMessage());
    }
  }

  private static InetAddress addressOf(ServerSettings settings) {
    try {
      return InetAddress.getAllByName(settings.host())[0];
    } catch (UnknownHostException e) {
      throw new InvalidInputException(
          "host", "'" + settings.host() + "' is not an address of this machine");
    }
  }

  private static Throwable rootOf(Throwable failure) {
    return failure.getCause() == null ? failure : rootOf(failure.getCause());
  }
}
