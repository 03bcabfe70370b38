package example.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Lets a job use a public file on the web as an input, as in {@code inputs: {/data/a.csv:
 * https://example.org/a.csv}}. As with any store, the path is not percent-encoded. This backend
 * declares no {@code remoteUse}, because a server's callers could then make it fetch from any host.
 */
public final class WebStorage implements StorageBackend, StorageBackend.Store {
  private static final int TIMEOUT_MILLIS = 30_000;

  @Override
  public String id() {
    return "web";
  }

  @Override
  public Set<String> schemes() {
    return Set.of("https", "http");
  }

  @Override
  public Store open(StorageContext context) {
    return this;
  }

  @Override
  public Optional<StoredObject> stat(Location location) {
    if (location.isFolder()) {
      return Optional.empty();
    }
    try {
      HttpURLConnection head = connect(location);
      head.setRequestMethod("HEAD");
      if (head.getResponseCode() == HttpURLConnection.HTTP_NOT_FOUND) {
        return Optional.empty();
      }
      requireSuccess(head, location);
      if (head.getContentLengthLong() < 0) {
        throw StorageException.refused(
            "Cannot read " + location + ": its server does not tell its size", null);
      }
      StoredObject.Builder object = StoredObject.builder(location, head.getContentLengthLong());
      Optional.ofNullable(head.getHeaderField("ETag"))
          .filter(tag -> !tag.startsWith("W/"))
          .ifPresent(object::version);
      return Optional.of(object.build());
    } catch (IOException e) {
      throw unreachable(location, e);
    }
  }

  /** The web has no folders. */
  @Override
  public Stream<StoredObject> list(Location folder) {
    return Stream.empty();
  }

  @Override
  public InputStream read(StoredObject object, long offset, long length) {
    if (length == 0) {
      return InputStream.nullInputStream();
    }
    try {
      HttpURLConnection get = connect(object.location());
      get.setRequestProperty("Range", "bytes=" + offset + "-" + (offset + length - 1));
      object.version().ifPresent(tag -> get.setRequestProperty("If-Match", tag));
      requireSuccess(get, object.location());
      InputStream body = get.getInputStream();
      // Not every server honours a range.
      body.skipNBytes(get.getResponseCode() == HttpURLConnection.HTTP_PARTIAL ? 0 : offset);
      return body;
    } catch (IOException e) {
      throw unreachable(object.location(), e);
    }
  }

  private static HttpURLConnection connect(Location location) throws IOException {
    String path = URLEncoder.encode(location.path(), UTF_8).replace("+", "%20").replace("%2F", "/");
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create(location.scheme() + "://" + location.authority() + "/" + path)
                .toURL()
                .openConnection();
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    return connection;
  }

  /** The kind of failure matters: core retries an unreachable store, but not one that refuses. */
  private static void requireSuccess(HttpURLConnection connection, Location location)
      throws IOException {
    int code = connection.getResponseCode();
    String message = "Cannot read " + location + ": its server answered HTTP " + code;
    if (code >= 300) {
      throw code >= 500 || code == 429
          ? StorageException.unreachable(message, null)
          : StorageException.refused(message, null);
    }
  }

  private static StorageException unreachable(Location location, IOException cause) {
    return StorageException.unreachable(
        "Cannot read " + location + ": " + IoErrors.describe(cause), cause);
  }
}
