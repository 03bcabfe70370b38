package dev.taorun.storage.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Content;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A store of versioned repositories. It always lists a whole repository at once. */
abstract class RepositoryStore implements StorageBackend.Store {
  static final String SHA256 = "SHA-256:";

  /** The SHA-1 by which git names a file's content. */
  static final String GIT_BLOB = "SHA-1:";

  /** Listings must expire, because a server keeps its stores open while branches move. */
  private static final Duration LISTING_REUSE = Duration.ofMinutes(2);

  private final Map<Location, Listing> listings = new ConcurrentHashMap<>();

  private record Listing(List<StoredObject> files, Deadline staleAt) {}

  /** The repository that holds the location. */
  abstract Location repositoryOf(Location location);

  /**
   * Lists the repository's files, or none if it does not exist. A file's version, if it has one, is
   * a digest that starts with {@link #SHA256} or {@link #GIT_BLOB}.
   */
  abstract List<StoredObject> fetchListing(Location repository);

  /** Reads a range that is not empty. */
  abstract InputStream fetch(Location file, long offset, long length);

  @Override
  public final InputStream read(StoredObject object, long offset, long length) {
    return length == 0 ? InputStream.nullInputStream() : fetch(object.location(), offset, length);
  }

  @Override
  public final Optional<StoredObject> stat(Location location) {
    return filesAround(location).filter(file -> file.location().equals(location)).findFirst();
  }

  @Override
  public final Stream<StoredObject> list(Location folder) {
    return filesAround(folder)
        .filter(file -> file.location().path().startsWith(folder.asFolder().path()));
  }

  @Override
  public final boolean matches(StoredObject object, Content copy) {
    String version = object.version().orElse("");
    if (!version.startsWith(SHA256) && !version.startsWith(GIT_BLOB)) {
      return true;
    }
    try (InputStream bytes = copy.open(0, copy.size())) {
      MessageDigest digest = MessageDigest.getInstance(version.substring(0, version.indexOf(':')));
      if (version.startsWith(GIT_BLOB)) {
        digest.update(("blob " + copy.size() + "\0").getBytes(UTF_8));
      }
      new DigestInputStream(bytes, digest).transferTo(OutputStream.nullOutputStream());
      return version.endsWith(":" + HexFormat.of().formatHex(digest.digest()));
    } catch (IOException | NoSuchAlgorithmException e) {
      throw StorageException.refused(
          "Cannot check the copy of " + object + ": " + e.getMessage(), e);
    }
  }

  private Stream<StoredObject> filesAround(Location location) {
    listings.values().removeIf(listing -> listing.staleAt().hasPassed());
    return listings
        .computeIfAbsent(
            repositoryOf(location),
            repository -> new Listing(fetchListing(repository), Deadline.after(LISTING_REUSE)))
        .files()
        .stream();
  }

  static StorageException lostPage(Location repository) {
    return StorageException.unreachable(
        "Cannot list " + repository + ": a page of the listing is gone", null);
  }

  /** The value at a path of keys in a service's reply. */
  static Optional<Value> field(Value json, String... keys) {
    Optional<Value> value = Optional.of(json);
    for (String key : keys) {
      value =
          value.flatMap(
              parent ->
                  parent instanceof Value.Mapping mapping ? mapping.get(key) : Optional.empty());
    }
    return value;
  }

  static Optional<String> text(Value json, String... keys) {
    return field(json, keys).orElse(null) instanceof Value.Scalar scalar && !scalar.isNull()
        ? Optional.of(scalar.text())
        : Optional.empty();
  }

  static List<Value> items(Value json, String... keys) {
    return field(json, keys).orElse(null) instanceof Value.Sequence list ? list.items() : List.of();
  }

  /** Returns those of the named variables that are set, to be passed to a runner. */
  static Map<String, String> variables(StorageContext context, String... names) {
    return Stream.of(names)
        .filter(name -> context.variable(name).isPresent())
        .collect(toMap(name -> name, name -> context.variable(name).orElseThrow()));
  }
}
