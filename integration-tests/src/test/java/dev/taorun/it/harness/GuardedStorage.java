package dev.taorun.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.CredentialException;
import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.RemoteUse;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import dev.taorun.testkit.InMemoryStorage;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * An in-memory store that wants one of its keys in {@code ACCESS_KEY}, as S3 does, and that a test
 * can disturb.
 */
public final class GuardedStorage implements StorageBackend {
  private static final String KEY = "ACCESS_KEY";

  private final InMemoryStorage objects = new InMemoryStorage();
  private final Set<String> validKeys;
  private final Set<String> keysThatDeleted = ConcurrentHashMap.newKeySet();
  private volatile UnaryOperator<InputStream> reading = UnaryOperator.identity();
  private volatile Consumer<StoredObject> beforeRead = object -> {};
  private volatile boolean down;

  GuardedStorage(String... validKeys) {
    this.validKeys = Set.of(validKeys);
  }

  public void put(String uri, String content) {
    objects.put(uri, content.getBytes(UTF_8));
  }

  public boolean has(String uri) {
    return objects.get(uri).isPresent();
  }

  public void setDown(boolean down) {
    this.down = down;
  }

  /** Replaces the object once, between the next look at it and its read, as a running job may. */
  public void replaceAtNextRead(String uri, String content) {
    AtomicBoolean isDue = new AtomicBoolean(true);
    beforeRead =
        object -> {
          if (object.location().toString().equals(uri) && isDue.getAndSet(false)) {
            put(uri, content);
          }
        };
  }

  /** Passes the content of every later read through this function. */
  public void readThrough(UnaryOperator<InputStream> filter) {
    reading = filter;
  }

  /** The keys with which objects were deleted since the last call. */
  public Set<String> takeKeysThatDeleted() {
    Set<String> taken = Set.copyOf(keysThatDeleted);
    keysThatDeleted.clear();
    return taken;
  }

  @Override
  public String id() {
    return objects.id();
  }

  @Override
  public Set<String> schemes() {
    return objects.schemes();
  }

  @Override
  public Optional<RemoteUse> remoteUse() {
    return Optional.of(new RemoteUse(Set.of(), Set.of(KEY)));
  }

  @Override
  public Store open(StorageContext context) {
    return new Access(objects.open(context), context.environment().getOrDefault(KEY, ""));
  }

  private final class Access implements Store {
    private final Store store;
    private final String key;

    Access(Store store, String key) {
      this.store = store;
      this.key = key;
    }

    private Store admitted() {
      if (down) {
        throw StorageException.unreachable("The store could not be reached", null);
      }
      if (!validKeys.contains(key)) {
        throw new CredentialException("The store wants a valid " + KEY + ".");
      }
      return store;
    }

    @Override
    public Optional<StoredObject> stat(Location location) {
      return admitted().stat(location);
    }

    @Override
    public Stream<StoredObject> list(Location folder) {
      return admitted().list(folder);
    }

    @Override
    public InputStream read(StoredObject object, long offset, long length) {
      beforeRead.accept(object);
      return reading.apply(admitted().read(object, offset, length));
    }

    @Override
    public void write(Location location, Content content) {
      admitted().write(location, content);
    }

    @Override
    public void delete(Location location) {
      admitted().delete(location);
      keysThatDeleted.add(key);
    }

    @Override
    public Optional<URI> temporaryUrl(Location location, Duration validity) {
      return admitted().temporaryUrl(location, validity);
    }
  }
}
