package dev.taorun.platform.kubernetes.client;

import dev.taorun.platform.kubernetes.config.Endpoint;
import dev.taorun.spi.Proxies;
import dev.taorun.spi.TlsIdentity;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.ConnectionPool;
import okhttp3.Credentials;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;

/** Builds the HTTP client for one endpoint and one client certificate. */
final class HttpClients {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(60);

  /**
   * Enough to keep the connections of parallel calls, each of which would otherwise need a new TLS
   * handshake.
   */
  private static final int IDLE_CONNECTIONS = 32;

  private HttpClients() {}

  static OkHttpClient build(Endpoint endpoint, Optional<TlsIdentity> certificate)
      throws IOException {
    OkHttpClient.Builder http =
        new OkHttpClient.Builder()
            // HTTP/1.1 gives each stream its own connection, so a stalled log cannot block other
            // calls.
            .protocols(List.of(Protocol.HTTP_1_1))
            .connectionPool(new ConnectionPool(IDLE_CONNECTIONS, 1, TimeUnit.MINUTES))
            .socketFactory(new PromptSockets())
            .followRedirects(false)
            .connectTimeout(CONNECT_TIMEOUT)
            .readTimeout(READ_TIMEOUT)
            .writeTimeout(READ_TIMEOUT)
            .callTimeout(CALL_TIMEOUT)
            .proxy(Proxy.NO_PROXY);
    endpoint.proxy().ifPresent(proxy -> useProxy(http, proxy));
    try {
      X509TrustManager trust = Tls.trustManager(endpoint);
      SSLSocketFactory sockets = Tls.sockets(trust, certificate);
      http.sslSocketFactory(
          endpoint
              .tlsServerName()
              .<SSLSocketFactory>map(name -> new NamingSocketFactory(name, sockets))
              .orElse(sockets),
          trust);
    } catch (GeneralSecurityException e) {
      throw new IOException("TLS could not be set up: " + e.getMessage(), e);
    }
    if (endpoint.insecure()) {
      http.hostnameVerifier((host, session) -> true);
    } else if (endpoint.tlsServerName().isPresent()) {
      HostnameVerifier standard = http.build().hostnameVerifier();
      http.hostnameVerifier(
          (host, session) -> standard.verify(endpoint.tlsServerName().get(), session));
    }
    return http.build();
  }

  private static void useProxy(OkHttpClient.Builder http, URI proxy) {
    boolean socks = proxy.getScheme().equals("socks5");
    http.proxy(
        new Proxy(
            socks ? Proxy.Type.SOCKS : Proxy.Type.HTTP,
            new InetSocketAddress(proxy.getHost(), Proxies.portOf(proxy))));
    Optional<PasswordAuthentication> login = Proxies.loginOf(proxy);
    if (login.isPresent()) {
      String basic =
          Credentials.basic(login.get().getUserName(), new String(login.get().getPassword()));
      http.proxyAuthenticator(
          (route, response) ->
              response.request().header("Proxy-Authorization") != null
                  ? null
                  : response.request().newBuilder().header("Proxy-Authorization", basic).build());
    }
  }
}
