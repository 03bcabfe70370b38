package dev.taorun.spi;

import dev.taorun.InvalidInputException;
import java.io.IOException;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The way to a store, as an environment describes it: the proxy in {@code HTTPS_PROXY} or {@code
 * HTTP_PROXY}, the exceptions in {@code NO_PROXY}, and the authorities in {@code SSL_CERT_FILE}.
 * Core passes these on to the runner, so a storage backend that connects through this class works
 * in both places. Keep one instance, because connections are reused only within it.
 *
 * @since 0.2.0
 */
public final class Network {
  /** The variable that names a PEM file of authorities to trust beside Java's own. */
  public static final String AUTHORITIES_VARIABLE = "SSL_CERT_FILE";

  private static final String BARRED_TUNNEL_LOGINS = "jdk.http.auth.tunneling.disabledSchemes";

  private final Map<String, String> environment;
  private final Map<URI, Authenticator> logins = new ConcurrentHashMap<>();
  private @Nullable SSLSocketFactory sockets;

  private Network(Map<String, String> environment) {
    this.environment = environment;
  }

  /** Reads no file yet, so a setting that is never needed can do no harm. */
  public static Network of(Map<String, String> environment) {
    // HttpURLConnection keeps a password from the proxy of an HTTPS server unless this property
    // allows it, and reads the property only once, when it is first used.
    if (Proxies.variable("HTTPS_PROXY", environment).filter(url -> url.contains("@")).isPresent()) {
      System.getProperties().putIfAbsent(BARRED_TUNNEL_LOGINS, "");
    }
    return new Network(environment);
  }

  /** Every variable that this class reads. */
  public static List<String> variables() {
    return Stream.concat(
            Stream.of(AUTHORITIES_VARIABLE),
            Proxies.VARIABLES.stream()
                .flatMap(name -> Stream.of(name, name.toLowerCase(Locale.ROOT))))
        .toList();
  }

  /** The authorities to trust beside Java's own. */
  public List<X509Certificate> authorities() {
    return Optional.ofNullable(environment.get(AUTHORITIES_VARIABLE))
        .filter(file -> !file.isEmpty())
        .map(file -> Authorities.read(AUTHORITIES_VARIABLE, file))
        .orElse(List.of());
  }

  /** The HTTP proxy for this server, if it has one. See {@link Proxies#loginOf}. */
  public Optional<URI> proxyFor(URI server) {
    String variable = Proxies.variableFor(server);
    try {
      Optional<URI> proxy = Proxies.choose(server, Optional.empty(), environment);
      if (proxy.filter(found -> !Proxies.isHttp(found)).isPresent()) {
        throw new InvalidInputException(
            variable,
            "a store cannot be reached through a SOCKS proxy; use http://HOST:PORT, or add "
                + server.getHost()
                + " to NO_PROXY");
      }
      return proxy;
    } catch (IOException e) {
      throw new InvalidInputException(variable, String.valueOf(e.getMessage()));
    }
  }

  /** Prepares a request to an HTTP or HTTPS server. */
  public HttpURLConnection open(URI server) throws IOException {
    URL url = server.toURL();
    Optional<URI> proxy = proxyFor(server);
    URLConnection opened =
        proxy.isPresent() ? url.openConnection(asProxy(proxy.get())) : url.openConnection();
    if (!(opened instanceof HttpURLConnection connection)) {
      throw new ProtocolException(server.getScheme() + " is not HTTP");
    }
    proxy.ifPresent(
        found -> connection.setAuthenticator(logins.computeIfAbsent(found, ProxyLogin::new)));
    if (connection instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(sockets());
    }
    return connection;
  }

  private static Proxy asProxy(URI proxy) {
    return new Proxy(
        Proxy.Type.HTTP,
        InetSocketAddress.createUnresolved(proxy.getHost(), Proxies.portOf(proxy)));
  }

  private synchronized SSLSocketFactory sockets() {
    if (sockets == null) {
      List<X509Certificate> authorities = authorities();
      sockets =
          authorities.isEmpty()
              ? HttpsURLConnection.getDefaultSSLSocketFactory()
              : socketsTrusting(Authorities.besideJavas(authorities));
    }
    return sockets;
  }

  private static SSLSocketFactory socketsTrusting(TrustManager trust) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {trust}, null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java has TLS", e);
    }
  }

  /** Answers the proxy when it asks for a password, and never the server behind it. */
  private static final class ProxyLogin extends Authenticator {
    private final URI proxy;

    ProxyLogin(URI proxy) {
      this.proxy = proxy;
    }

    @Override
    protected @Nullable PasswordAuthentication getPasswordAuthentication() {
      return Proxies.loginOf(proxy)
          .filter(login -> getRequestorType() == RequestorType.PROXY)
          .orElse(null);
    }
  }
}
