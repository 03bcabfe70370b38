package dev.taorun.spi;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.PasswordAuthentication;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Chooses the proxy for a server from the usual environment variables, by the rules of kubectl and
 * other Go programs.
 *
 * @since 0.2.0
 */
public final class Proxies {
  static final List<String> VARIABLES = List.of("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY");

  private static final Set<String> SCHEMES = Set.of("http", "socks5");
  private static final Pattern IPV4 = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}");
  private static final Pattern RANGE = Pattern.compile("([\\p{XDigit}.:]+)(?:/(\\d{1,3}))?");

  private Proxies() {}

  /**
   * Returns the proxy, which is an {@code http://} or a {@code socks5://} one.
   *
   * @param proxyUrl a proxy that is configured for this server, and that wins over the environment
   */
  public static Optional<URI> choose(
      URI server, Optional<String> proxyUrl, Map<String, String> environment) throws IOException {
    Optional<String> chosen = proxyUrl.or(() -> fromEnvironment(server, environment));
    return chosen.isEmpty() ? Optional.empty() : Optional.of(parse(chosen.get()));
  }

  /** Parses a proxy's URL, which may lack its scheme. No failure quotes the URL. */
  public static URI parse(String url) throws IOException {
    String malformed =
        "the proxy's URL is malformed; write it like http://HOST:PORT, and percent-encode a password's special characters";
    try {
      URI proxy = new URI(url.contains("://") ? url : "http://" + url);
      if (proxy.getScheme() == null || proxy.getHost() == null) {
        throw new IOException(malformed);
      }
      if (!SCHEMES.contains(proxy.getScheme())) {
        throw new IOException(
            "a " + proxy.getScheme() + ":// proxy is not supported; use http://HOST:PORT");
      }
      return proxy;
    } catch (URISyntaxException e) {
      // The cause is left out, because it quotes the URL, which may contain a password.
      throw new IOException(malformed);
    }
  }

  /** Whether a proxy speaks HTTP, as that of a store must, rather than SOCKS. */
  public static boolean isHttp(URI proxy) {
    return proxy.getScheme().equals("http");
  }

  /** The value of a variable such as {@code NO_PROXY}, or else of its lower-case twin. */
  public static Optional<String> variable(String name, Map<String, String> environment) {
    return Stream.of(name, name.toLowerCase(Locale.ROOT))
        .map(spelling -> environment.getOrDefault(spelling, "").strip())
        .filter(value -> !value.isEmpty())
        .findFirst();
  }

  /** The user name and the password in a proxy's URL. */
  public static Optional<PasswordAuthentication> loginOf(URI proxy) {
    return Optional.ofNullable(proxy.getUserInfo())
        .map(login -> login.split(":", 2))
        .map(
            login ->
                new PasswordAuthentication(
                    login[0], (login.length > 1 ? login[1] : "").toCharArray()));
  }

  /** The port of a server or a proxy, which is its scheme's unless the URL names one. */
  public static int portOf(URI url) {
    if (url.getPort() >= 0) {
      return url.getPort();
    }
    return switch (url.getScheme()) {
      case "https" -> 443;
      case "socks5" -> 1080;
      default -> 80;
    };
  }

  /** Whether the URL's host means a different machine on each machine that reads it. */
  public static boolean isLoopback(URI url) {
    return hostOf(url).matches("(.*\\.)?localhost|127\\.[\\d.]+|0\\.0\\.0\\.0|\\[::1]");
  }

  static String variableFor(URI server) {
    return server.getScheme().toUpperCase(Locale.ROOT) + "_PROXY";
  }

  private static Optional<String> fromEnvironment(URI server, Map<String, String> environment) {
    boolean exempt =
        Pattern.compile("\\s*,\\s*")
            .splitAsStream(variable("NO_PROXY", environment).orElse("").toLowerCase(Locale.ROOT))
            .anyMatch(entry -> exempts(entry, hostOf(server), portOf(server)));
    return isLoopback(server) || exempt
        ? Optional.empty()
        : variable(variableFor(server), environment);
  }

  private static String hostOf(URI url) {
    return requireNonNullElse(url.getHost(), "").toLowerCase(Locale.ROOT);
  }

  private static boolean exempts(String entry, String host, int port) {
    String domain = entry.replaceFirst("^\\*?\\.", "").replaceFirst(":" + port + "$", "");
    return entry.equals("*")
        || host.equals(domain)
        || (!domain.isEmpty() && host.endsWith("." + domain))
        || isInRange(host, entry);
  }

  /** A range is like {@code 10.0.0.0/8} or {@code fd00::/8}, or is a single address. */
  private static boolean isInRange(String host, String range) {
    Matcher parts = RANGE.matcher(range);
    if (!parts.matches()) {
      return false;
    }
    String address = bitsOf(host);
    String network = bitsOf(parts.group(1));
    int fixed = parts.group(2) == null ? network.length() : Integer.parseInt(parts.group(2));
    return !address.isEmpty()
        && address.length() == network.length()
        && address.regionMatches(0, network, 0, fixed);
  }

  /** The binary digits of an IP address, or none for a name. */
  private static String bitsOf(String address) {
    String bare = address.replaceAll("^\\[|]$", "");
    try {
      // Text in brackets is only parsed, and never looked up in DNS.
      byte[] bytes =
          InetAddress.getByName((IPV4.matcher(bare).matches() ? "[::ffff:" : "[") + bare + "]")
              .getAddress();
      return new BigInteger(1, bytes).setBit(Byte.SIZE * bytes.length).toString(2).substring(1);
    } catch (UnknownHostException e) {
      return "";
    }
  }
}
