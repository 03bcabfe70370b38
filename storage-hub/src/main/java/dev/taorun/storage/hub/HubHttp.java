package dev.taorun.storage.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.CredentialException;
import dev.taorun.Json;
import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Network;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Optional;

/**
 * Sends GET requests to one service. Credentials are sent only to the origin that a request starts
 * at, because downloads are redirected to third-party hosts.
 *
 * @param refusal what to tell a user whose credentials are missing or rejected
 */
record HubHttp(String service, String refusal, Network network) {
  private static final int MAX_REDIRECTS = 8;
  private static final int TIMEOUT_MILLIS = 30_000;

  /** The reply to a request, after any redirects. */
  record Reply(HttpURLConnection connection, URI uri) {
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

  /** Sends the request and follows redirects. Returns empty for a 404. */
  Optional<Reply> get(
      Location about, URI start, Optional<String> authorization, Optional<String> range) {
    try {
      URI uri = start;
      for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
        HttpURLConnection connection =
            open(uri, isSameOrigin(start, uri) ? authorization : Optional.empty(), range);
        int code = connection.getResponseCode();
        String next = connection.getHeaderField("Location");
        if (code < 300) {
          return Optional.of(new Reply(connection, uri));
        }
        connection.disconnect();
        if (code >= 400 || next == null) {
          return failure(about, code);
        }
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

  /** Reads a range of a file, even from a server that ignores the Range header. */
  InputStream read(
      Location about, URI uri, Optional<String> authorization, long offset, long length) {
    if (length == 0) {
      return InputStream.nullInputStream();
    }
    HttpURLConnection connection =
        get(about, uri, authorization, Optional.of("bytes=" + offset + "-" + (offset + length - 1)))
            .orElseThrow(() -> StorageException.refused(about + " does not exist any more", null))
            .connection();
    try {
      InputStream body = connection.getInputStream();
      body.skipNBytes(connection.getResponseCode() == HttpURLConnection.HTTP_PARTIAL ? 0 : offset);
      return body;
    } catch (IOException e) {
      throw StorageException.unreachable("Cannot read " + about + ": the download broke off", null);
    }
  }

  static boolean isSameOrigin(URI first, URI second) {
    return first.getScheme().equals(second.getScheme())
        && first.getAuthority().equals(second.getAuthority());
  }

  /** Encodes a path, and keeps its slashes. */
  static String encode(String path) {
    return URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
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

  private Optional<Reply> failure(Location about, int code) {
    String message = "Cannot read " + about + ": " + service + " answered HTTP " + code + ".";
    if (code == 401 || code == 403) {
      throw new CredentialException(message + " " + refusal);
    }
    if (code == 404) {
      return Optional.empty();
    }
    throw code == 429 || code >= 500
        ? StorageException.unreachable(message, null)
        : StorageException.refused(message, null);
  }
}
