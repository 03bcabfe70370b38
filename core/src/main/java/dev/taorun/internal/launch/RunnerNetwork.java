package dev.taorun.internal.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.spi.Network;
import dev.taorun.spi.Proxies;
import dev.taorun.spi.Variables;
import java.io.IOException;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Plans the runner's way to the stores, which is the client's unless the user says otherwise. The
 * command keeps its own, because a proxy would also come between the ranks.
 *
 * @param remote whether the runner's localhost differs from the client's
 */
record RunnerNetwork(Settings settings, boolean remote) {
  /** Tells the command where the runner's authorities are, in case it wants to trust them too. */
  static final String AUTHORITIES_FOR_COMMAND = "TAORUN_CA_BUNDLE";

  private static final String NO_PROXY = "NO_PROXY";
  private static final String DIRECT = "none";
  private static final int PEM_LINE_LENGTH = 64;

  /** The runner's proxy variables. A URL with a login is a secret. */
  Variables proxies() {
    Optional<String> chosen = settings.variable(RunnerProgram.PROXY_VARIABLE).map(String::strip);
    if (chosen.equals(Optional.of(DIRECT))) {
      return new Variables(Map.of(NO_PROXY, "*"), Map.of());
    }
    if (chosen.isPresent() && !isHttpProxy(chosen.get())) {
      throw new InvalidInputException(
          RunnerProgram.PROXY_VARIABLE,
          "must be like http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, or be '%s'"
              .formatted(DIRECT));
    }
    Map<String, String> plain = new HashMap<>();
    Map<String, String> secret = new HashMap<>();
    for (String name : List.of("HTTPS_PROXY", "HTTP_PROXY")) {
      chosen
          .or(() -> clientsProxy(name))
          .ifPresent(url -> (url.contains("@") ? secret : plain).put(name, url));
    }
    // The client's exceptions belong to the client's proxy, and not to one that a pod has itself.
    boolean hasProxy = !plain.isEmpty() || !secret.isEmpty();
    settings
        .variable(RunnerProgram.NO_PROXY_VARIABLE)
        .or(() -> Proxies.variable(NO_PROXY, settings.environment()).filter(unused -> hasProxy))
        .ifPresent(exceptions -> plain.put(NO_PROXY, exceptions));
    return new Variables(plain, secret);
  }

  /** Ships the authorities that the client trusts, and returns where the ranks find them. */
  static Optional<String> ship(List<X509Certificate> authorities, Draft draft) {
    byte[] pem =
        authorities.stream().map(RunnerNetwork::pemOf).collect(joining()).getBytes(US_ASCII);
    if (pem.length > draft.roomForFiles()) {
      throw new InvalidInputException(
          Network.AUTHORITIES_VARIABLE,
          "the certificates to trust take %d KiB, which is more than this job can carry; name a file with only your own authorities"
              .formatted(pem.length >> 10));
    }
    return pem.length == 0
        ? Optional.empty()
        : Optional.of(draft.ship("runner/authorities.pem", pem, false, false));
  }

  private Optional<String> clientsProxy(String name) {
    Optional<String> url = Proxies.variable(name, settings.environment());
    if (remote && url.filter(RunnerNetwork::isOnThisMachine).isPresent()) {
      settings
          .notices()
          .accept(
              "%s names a proxy on this machine, which the job cannot reach, so it connects to its stores directly. Set %s to the cluster's proxy, or to '%s'."
                  .formatted(name, RunnerProgram.PROXY_VARIABLE, DIRECT));
      return Optional.empty();
    }
    return url;
  }

  private static boolean isOnThisMachine(String url) {
    try {
      return Proxies.isLoopback(Proxies.parse(url));
    } catch (IOException e) {
      // The store that uses this proxy reports the fault, and one in NO_PROXY is not affected.
      return false;
    }
  }

  private static boolean isHttpProxy(String url) {
    try {
      return Proxies.isHttp(Proxies.parse(url));
    } catch (IOException e) {
      return false;
    }
  }

  private static String pemOf(X509Certificate certificate) {
    try {
      return "-----BEGIN CERTIFICATE-----\n"
          + Base64.getMimeEncoder(PEM_LINE_LENGTH, new byte[] {'\n'})
              .encodeToString(certificate.getEncoded())
          + "\n-----END CERTIFICATE-----\n";
    } catch (CertificateEncodingException e) {
      throw new IllegalStateException("a certificate that was decoded can be encoded", e);
    }
  }
}
