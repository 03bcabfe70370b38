package dev.taorun.testkit;

import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.RemoteUse;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * A store for {@code memory://} that lives in this object. No runner can reach it, so a test puts a
 * job's results there itself.
 */
public final class InMemoryStorage implements StorageBackend {
  private final Map<Location, Entry> objects = new ConcurrentHashMap<>();
  private final AtomicLong versions = new AtomicLong();

  @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
  private record Entry(StoredObject object, byte[] bytes) {}

  public InMemoryStorage() {}

  public void put(String uri, byte[] content) {
    Location location = Location.parse(uri);
    objects.put(
        location,
        new Entry(
            StoredObject.builder(location, content.length)
                .version(Long.toString(versions.incrementAndGet()))
                .modifiedAt(Instant.now())
                .build(),
            content.clone()));
  }

  public Optional<byte[]> get(String uri) {
    return Optional.ofNullable(objects.get(Location.parse(uri)))
        .map(entry -> entry.bytes().clone());
  }

  @Override
  public String id() {
    return "memory";
  }

  @Override
  public Set<String> schemes() {
    return Set.of(id());
  }

  @Override
  public Optional<RemoteUse> remoteUse() {
    return Optional.of(new RemoteUse(Set.of(), Set.of()));
  }

  @Override
  public Store open(StorageContext context) {
    return new Access();
  }

  private final class Access implements Store {
    @Override
    public Optional<StoredObject> stat(Location location) {
      return Optional.ofNullable(objects.get(location)).map(Entry::object);
    }

    @Override
    public Stream<StoredObject> list(Location folder) {
      return objects.values().stream()
          .map(Entry::object)
          .filter(object -> object.toString().startsWith(folder.asFolder().toString()));
    }

    @Override
    public InputStream read(StoredObject object, long offset, long length) {
      Entry entry = objects.get(object.location());
      if (entry == null || !entry.object().version().equals(object.version())) {
        throw StorageException.refused(object + " has changed", null);
      }
      return new ByteArrayInputStream(
          entry.bytes(), Math.toIntExact(offset), Math.toIntExact(length));
    }

    @Override
    public void write(Location location, Content content) {
      try (InputStream input = content.open(0, content.size())) {
        put(location.toString(), input.readAllBytes());
      } catch (IOException e) {
        throw StorageException.refused("Cannot write " + location, e);
      }
    }

    @Override
    public void delete(Location location) {
      objects.remove(location);
    }

    /** Returns a URL that nothing serves. Core needs one to plan a job that moves data. */
    @Override
    public Optional<URI> temporaryUrl(Location location, Duration validity) {
      return Optional.of(URI.create("memory:unreachable"));
    }
  }
}
