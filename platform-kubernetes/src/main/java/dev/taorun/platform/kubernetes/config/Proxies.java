package dev.taorun.platform.kubernetes.config;

import static java.util.Objects.requireNonNullElse;

import dev.taorun.spi.PluginContext;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Chooses the proxy for an API server as kubectl does: the cluster's {@code proxy-url}, or else the
 * usual environment variables.
 */
final class Proxies {
  private static final Set<String> SCHEMES = Set.of("http", "socks5");
  private static final Pattern IPV4 = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}");

  private Proxies() {}

  static Optional<URI> choose(URI server, Optional<String> proxyUrl, PluginContext caller)
      throws IOException {
    Optional<String> chosen = proxyUrl.or(() -> fromEnvironment(server, caller));
    if (chosen.isEmpty()) {
      return Optional.empty();
    }
    try {
      URI proxy = new URI(chosen.get().contains("://") ? chosen.get() : "http://" + chosen.get());
      if (!SCHEMES.contains(proxy.getScheme()) || proxy.getHost() == null) {
        throw new IOException(
            "a "
                + proxy.getScheme()
                + ":// proxy is not supported; use http://HOST:PORT or socks5://HOST:PORT");
      }
      return Optional.of(proxy);
    } catch (URISyntaxException e) {
      // The cause is left out, because it quotes the URL, which may contain a password.
      throw new IOException("the proxy's URL is malformed");
    }
  }

  private static Optional<String> fromEnvironment(URI server, PluginContext caller) {
    String host = requireNonNullElse(server.getHost(), "").toLowerCase(Locale.ROOT);
    boolean loopback = host.equals("localhost") || host.startsWith("127.") || host.equals("[::1]");
    boolean exempt =
        Pattern.compile("\\s*,\\s*")
            .splitAsStream(
                eitherCase("NO_PROXY", caller).orElse("").strip().toLowerCase(Locale.ROOT))
            .anyMatch(entry -> exempts(entry, host, server.getPort()));
    return loopback || exempt
        ? Optional.empty()
        : eitherCase(server.getScheme().toUpperCase(Locale.ROOT) + "_PROXY", caller);
  }

  private static Optional<String> eitherCase(String name, PluginContext caller) {
    return caller.variable(name).or(() -> caller.variable(name.toLowerCase(Locale.ROOT)));
  }

  private static boolean exempts(String entry, String host, int port) {
    Matcher range = Pattern.compile("(" + IPV4 + ")/([12]?\\d|3[0-2])").matcher(entry);
    if (range.matches()) {
      int hostBits = 32 - Integer.parseInt(range.group(3));
      return IPV4.matcher(host).matches()
          && number(host) >> hostBits == number(range.group(1)) >> hostBits;
    }
    String domain =
        entry.replaceFirst("^\\*?\\.", "").replaceFirst(":" + (port < 0 ? 443 : port) + "$", "");
    return entry.equals("*")
        || host.equals(domain)
        || (!domain.isEmpty() && host.endsWith("." + domain));
  }

  private static long number(String address) {
    return Pattern.compile("\\.")
        .splitAsStream(address)
        .mapToLong(Long::parseLong)
        .reduce(0, (high, low) -> high << 8 | low);
  }
}
