package dev.taorun.storage.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.CredentialException;
import dev.taorun.Json;
import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Network;
import dev.taorun.spi.StorageContext;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Optional;

/**
 * Sends GET requests to one service. Credentials are sent only to the origin that a request starts
 * at, because downloads are redirected to third-party hosts.
 *
 * @param refusal what to tell a user whose credentials are missing or rejected
 */
record HubHttp(String service, String refusal, Network network, RateLimit rateLimit) {
  private static final int MAX_REDIRECTS = 8;
  private static final int MAX_RATE_LIMITED_TRIES = 5;
  private static final int TIMEOUT_MILLIS = 30_000;

  HubHttp(String service, String refusal, StorageContext context) {
    this(service, refusal, Network.of(context.environment()), new RateLimit(service, context));
  }

  private record Request(
      Location about,
      URI uri,
      Optional<String> authorization,
      Optional<String> range,
      boolean signed) {}

  /** The reply to a request, after any redirects. */
  record Reply(HttpURLConnection connection, URI uri, int code) {
    Value json() {
      try (InputStream body = connection.getInputStream()) {
        return Json.parse(new String(body.readAllBytes(), UTF_8));
      } catch (IOException | IllegalArgumentException e) {
        throw StorageException.unreachable(
            uri.getHost() + " sent a reply that is cut short, or is not JSON", e);
      }
    }

    Optional<String> header(String name) {
      return Optional.ofNullable(connection.getHeaderField(name));
    }
  }

  /** Sends a request to the service itself. Returns empty for a 404. */
  Optional<Reply> get(Location about, URI uri, Optional<String> authorization) {
    return send(new Request(about, uri, authorization, Optional.empty(), false));
  }

  /** Reads a range of a file from the service, or from where it redirects to. */
  InputStream read(
      Location about, URI uri, Optional<String> authorization, long offset, long length) {
    return body(new Request(about, uri, authorization, range(offset, length), false), offset);
  }

  /** Reads a range of a file from a URL that the service has signed. */
  InputStream readSigned(Location about, URI uri, long offset, long length) {
    return body(new Request(about, uri, Optional.empty(), range(offset, length), true), offset);
  }

  private Optional<Reply> send(Request request) {
    for (int tries = 0; tries < MAX_RATE_LIMITED_TRIES; tries++) {
      rateLimit.await(request.about());
      Reply reply = follow(request);
      if (reply.code() < 300) {
        return Optional.of(reply);
      }
      reply.connection().disconnect();
      if (reply.code() != 429) {
        return failure(request, reply);
      }
      rateLimit.hit(RateLimit.pauseIn(reply::header).orElse(Duration.ofSeconds(1L << tries)));
    }
    throw rateLimit.exceeded(request.about());
  }

  private Reply follow(Request request) {
    Location about = request.about();
    URI start = request.uri();
    try {
      URI uri = start;
      for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
        HttpURLConnection connection =
            open(
                uri,
                isSameOrigin(start, uri) ? request.authorization() : Optional.empty(),
                request.range());
        int code = connection.getResponseCode();
        String next = connection.getHeaderField("Location");
        if (code / 100 != 3 || next == null) {
          return new Reply(connection, uri, code);
        }
        connection.disconnect();
        uri = uri.resolve(next.replace(" ", "%20"));
      }
      throw StorageException.refused(
          "Cannot read " + about + ": " + service + " redirects without end", null);
    } catch (IOException | IllegalArgumentException e) {
      // The exception's message is left out, because it may quote a signed URL.
      throw StorageException.unreachable(
          "Cannot read "
              + about
              + ": "
              + service
              + " could not be reached ("
              + e.getClass().getSimpleName()
              + ")",
          null);
    }
  }

  private static Optional<String> range(long offset, long length) {
    return Optional.of("bytes=" + offset + "-" + (offset + length - 1));
  }

  /** Returns a file's content from the offset on, even if the server ignores the Range header. */
  private InputStream body(Request request, long offset) {
    Location about = request.about();
    Reply reply = send(request).orElseThrow(() -> gone(about));
    try {
      InputStream body = reply.connection().getInputStream();
      body.skipNBytes(reply.code() == HttpURLConnection.HTTP_PARTIAL ? 0 : offset);
      return body;
    } catch (IOException e) {
      throw StorageException.unreachable("Cannot read " + about + ": the download broke off", null);
    }
  }

  static StorageException gone(Location about) {
    return StorageException.refused(about + " does not exist any more", null);
  }

  static boolean isSameOrigin(URI first, URI second) {
    return first.getScheme().equals(second.getScheme())
        && first.getAuthority().equals(second.getAuthority());
  }

  /** Encodes a path, and keeps its slashes. */
  static String encode(String path) {
    return URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
  }

  /** Encodes one part of a URL, and keeps the escapes that it already has. */
  static String encodeOnce(String part) {
    return URLEncoder.encode(part, UTF_8)
        .replace("+", "%20")
        .replaceAll("%25(\\p{XDigit}{2})", "%$1");
  }

  /** Uses HttpURLConnection, because the newer HttpClient has no read timeout for a body. */
  private HttpURLConnection open(URI uri, Optional<String> authorization, Optional<String> range)
      throws IOException {
    HttpURLConnection connection = network.open(uri);
    connection.setInstanceFollowRedirects(false);
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    connection.setRequestProperty("Accept", "*/*");
    authorization.ifPresent(value -> connection.setRequestProperty("Authorization", value));
    range.ifPresent(value -> connection.setRequestProperty("Range", value));
    return connection;
  }

  private Optional<Reply> failure(Request request, Reply reply) {
    int code = reply.code();
    if (code == 404) {
      return Optional.empty();
    }
    // Another host never saw the user's credentials, so its refusal is not about them.
    boolean fromService = !request.signed() && isSameOrigin(request.uri(), reply.uri());
    String message =
        "Cannot read %s: %s answered HTTP %d%s."
            .formatted(
                request.about(),
                fromService ? service : service + "'s download host " + reply.uri().getHost(),
                code,
                reply.header("X-Error-Code").map(" (%s)"::formatted).orElse(""));
    if (fromService && (code == 401 || code == 403)) {
      throw new CredentialException(message + " " + refusal);
    }
    throw code == 408 || code >= 500
        ? StorageException.unreachable(message, null)
        : StorageException.refused(message, null);
  }
}
