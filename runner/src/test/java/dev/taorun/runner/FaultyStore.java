package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.StorageException;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import dev.taorun.testkit.InMemoryStorage;
import java.io.InputStream;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A store in memory that dates its objects by a fake clock, and fails when a test tells it to.
 * Tests select requests by a regular expression, which is searched for in text such as {@code write
 * job/results/last.pt}. Each write is followed by an {@code acknowledge}, where a fault stands for
 * a lost reply.
 */
final class FaultyStore implements StorageBackend, StorageBackend.Store {
  static final Location ROOT = Location.parse("memory://bucket/");

  /** The keys of the writes that a killed process has left. */
  final Set<String> unfinished = new HashSet<>();

  private final InMemoryStorage memory = new InMemoryStorage();
  private final Store objects = new Stores(List.of(memory), Map.of(), notice -> {}).of(ROOT);
  private final Map<Location, Instant> dates = new ConcurrentHashMap<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final Map<Pattern, Runnable> hooks = new ConcurrentHashMap<>();
  private final FakeClock clock;

  FaultyStore(FakeClock clock) {
    this.clock = clock;
  }

  Stores asStores() {
    return new Stores(List.of(this), Map.of(), notice -> {});
  }

  /** Runs the action just before each matching request. */
  void before(String request, Runnable action) {
    hooks.put(Pattern.compile(request), action);
  }

  void cutOff(String request) {
    before(
        request,
        () -> {
          throw StorageException.unreachable("The store is down", null);
        });
  }

  void refuse(String request) {
    before(
        request,
        () -> {
          throw StorageException.refused("Access denied", null);
        });
  }

  /** Removes all faults and hooks. */
  void heal() {
    hooks.clear();
  }

  /** Makes the store report no times for the objects that it holds now. */
  void forgetDates() {
    dates.clear();
  }

  /** Returns the requests that were made since the last call. */
  List<String> takeRequests() {
    List<String> taken = List.copyOf(requests);
    requests.clear();
    return taken;
  }

  Optional<String> text(String key) {
    return memory.get(ROOT.resolve(key).toString()).map(bytes -> new String(bytes, UTF_8));
  }

  void put(String key, String text) {
    write(ROOT.resolve(key), Content.of(text.getBytes(UTF_8)));
  }

  List<String> keysBelow(String folder) {
    return objects
        .list(ROOT.resolve(folder))
        .map(found -> ROOT.relativize(found.location()))
        .toList();
  }

  @Override
  public String id() {
    return memory.id();
  }

  @Override
  public Set<String> schemes() {
    return memory.schemes();
  }

  @Override
  public Store open(StorageContext context) {
    return this;
  }

  @Override
  public Optional<StoredObject> stat(Location location) {
    receive("stat", location);
    return objects.stat(location).map(this::dated);
  }

  @Override
  public Stream<StoredObject> list(Location folder) {
    receive("list", folder);
    return objects.list(folder).map(this::dated);
  }

  @Override
  public InputStream read(StoredObject object, long offset, long length) {
    receive("read", object.location());
    return objects.read(object, offset, length);
  }

  @Override
  public void write(Location location, Content content) {
    receive("write", location);
    objects.write(location, content);
    dates.put(location, clock.instant());
    receive("acknowledge", location);
  }

  @Override
  public void copy(StoredObject source, Location target) {
    receive("copy", target);
    StorageBackend.Store.super.copy(source, target);
  }

  @Override
  public void delete(Location location) {
    receive("delete", location);
    objects.delete(location);
  }

  @Override
  public void discardUnfinishedWrites(Location folder, Predicate<Location> isAbandoned) {
    receive("discard", folder);
    unfinished.removeIf(
        key ->
            key.startsWith(ROOT.relativize(folder.asFolder()))
                && isAbandoned.test(ROOT.resolve(key)));
  }

  private void receive(String verb, Location location) {
    String request = verb + " " + ROOT.relativize(location);
    requests.add(request);
    hooks.forEach(
        (pattern, action) -> {
          if (pattern.matcher(request).find()) {
            action.run();
          }
        });
  }

  private StoredObject dated(StoredObject object) {
    StoredObject.Builder copy = StoredObject.builder(object.location(), object.size());
    object.version().ifPresent(copy::version);
    Optional.ofNullable(dates.get(object.location())).ifPresent(copy::modifiedAt);
    return copy.build();
  }
}
