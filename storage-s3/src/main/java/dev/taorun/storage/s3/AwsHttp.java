package dev.taorun.storage.s3;

import static dev.taorun.storage.s3.S3Settings.CA_BUNDLE;

import dev.taorun.spi.Authorities;
import dev.taorun.spi.Lanes;
import dev.taorun.spi.Network;
import dev.taorun.spi.Proxies;
import java.io.IOException;
import java.net.URI;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.TrustManager;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;

/** Sets up the SDK's HTTP client with the caller's proxy and certificate authorities. */
record AwsHttp(S3Settings settings, AwsProfile profile, Network network) {
  /**
   * Whole files, uploaded parts and copied parts each have lanes, and small requests must not wait
   * for them.
   */
  private static final int MAX_CONNECTIONS = 3 * Lanes.MOST + 32;

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration SOCKET_TIMEOUT = Duration.ofSeconds(30);

  Apache5HttpClient.Builder clientFor(URI server) {
    Apache5HttpClient.Builder http =
        Apache5HttpClient.builder()
            .maxConnections(MAX_CONNECTIONS)
            .connectionTimeout(CONNECT_TIMEOUT)
            .socketTimeout(SOCKET_TIMEOUT)
            .proxyConfiguration(proxyFor(server));
    if (isPlain(server)) {
      // Setting up TLS takes a fifth of a runner's start, and a plain endpoint never uses it.
      return http.tlsSocketStrategy(
          (socket, host, port, attachment, context) -> {
            throw new IOException("the endpoint is plain HTTP, and " + host + " is not");
          });
    }
    List<X509Certificate> authorities =
        Stream.concat(ownAuthoritiesFor(server).stream(), network.authorities().stream()).toList();
    return authorities.isEmpty()
        ? http
        : http.tlsTrustManagersProvider(
            () -> new TrustManager[] {Authorities.besideJavas(authorities)});
  }

  /** The authorities that are named in the way of the AWS CLI. */
  List<X509Certificate> ownAuthoritiesFor(URI server) {
    if (isPlain(server)) {
      return List.of();
    }
    return settings
        .variable(CA_BUNDLE)
        .map(file -> Authorities.read(CA_BUNDLE, file))
        .or(() -> profile.caBundle().map(file -> Authorities.read("ca_bundle in " + profile, file)))
        .orElse(List.of());
  }

  private static boolean isPlain(URI server) {
    return server.getScheme().equals("http");
  }

  /**
   * The SDK would read this process's variables instead of the caller's, and knows neither domains
   * nor address ranges in {@code NO_PROXY}. Java's proxy properties apply if no variable does.
   */
  private ProxyConfiguration proxyFor(URI server) {
    ProxyConfiguration.Builder config =
        ProxyConfiguration.builder().useEnvironmentVariableValues(false);
    network
        .proxyFor(server)
        .ifPresent(
            proxy -> {
              config
                  .useSystemPropertyValues(false)
                  .endpoint(URI.create("http://" + proxy.getHost() + ":" + Proxies.portOf(proxy)));
              Proxies.loginOf(proxy)
                  .ifPresent(
                      login ->
                          config
                              .username(login.getUserName())
                              .password(new String(login.getPassword()))
                              .preemptiveBasicAuthenticationEnabled(true));
            });
    return config.build();
  }
}
