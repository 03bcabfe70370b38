package dev.taorun.internal.transfer;

import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.RunningCheck;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A store that takes any key, even those that a real server or a file system would refuse. */
final class MemoryStore implements StorageBackend, StorageBackend.Store {
  static final Location ROOT = Location.parse("memory://bucket/");

  final Map<String, byte[]> objects = new TreeMap<>();
  final AtomicInteger readsToBreak = new AtomicInteger();
  boolean checksumsMatch = true;
  Optional<RunningCheck> runningCheck = Optional.empty();

  Stores asStores() {
    return new Stores(List.of(this), Map.of(), notice -> {});
  }

  @Override
  public String id() {
    return "memory";
  }

  @Override
  public Set<String> schemes() {
    return Set.of("memory");
  }

  @Override
  public Store open(StorageContext context) {
    return this;
  }

  @Override
  public Optional<StoredObject> stat(Location location) {
    return Optional.ofNullable(objects.get(location.path()))
        .map(
            bytes ->
                StoredObject.builder(location, bytes.length).modifiedAt(Instant.EPOCH).build());
  }

  @Override
  public Stream<StoredObject> list(Location folder) {
    return objects.keySet().stream()
        .filter(key -> key.startsWith(folder.path()))
        .flatMap(key -> stat(ROOT.resolve(key)).stream());
  }

  @Override
  public InputStream read(StoredObject object, long offset, long length) {
    return new ByteArrayInputStream(
        objects.get(object.location().path()),
        (int) offset,
        (int) (readsToBreak.getAndDecrement() > 0 ? length / 2 : length));
  }

  @Override
  public boolean matches(StoredObject object, Content copy) {
    return checksumsMatch;
  }

  @Override
  public Optional<RunningCheck> runningCheck(StoredObject object) {
    return runningCheck;
  }
}
