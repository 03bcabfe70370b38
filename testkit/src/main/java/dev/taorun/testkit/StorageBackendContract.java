package dev.taorun.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** Tests what core and the runner rely on in a {@link StorageBackend}. */
public abstract class StorageBackendContract extends PluginContract {
  private static final String AWKWARD_NAME = "day 1/a+b 50%é.txt";

  protected StorageBackendContract() {}

  private record Context(Map<String, String> environment) implements StorageContext {
    @Override
    public void notice(String message) {}
  }

  @Override
  protected abstract StorageBackend plugin();

  /** A folder that holds nothing, and that no other test uses. */
  protected abstract Location newFolder();

  /** The variables with which the store is opened. */
  protected Map<String, String> environment() {
    return Map.of();
  }

  protected boolean isWritable() {
    return true;
  }

  /** Returns false for a store of single files, whose listings are always empty. */
  protected boolean hasFolders() {
    return true;
  }

  /** Stores an object for a test to read. The test of a read-only store overrides this. */
  protected void put(Location location, byte[] content) {
    try (StorageBackend.Store store = open()) {
      store.write(location, Content.of(content));
    }
  }

  @Test
  public void itServesItsOwnLocations() {
    assertThat(plugin().schemes())
        .contains(newFolder().scheme())
        .allMatch(scheme -> scheme.matches("[a-z][a-z0-9+._-]*"));
  }

  @Test
  public void whatIsAbsentIsNoError() {
    Location folder = folderWith(Map.of("present", "x"));
    try (StorageBackend.Store store = open()) {
      assertThat(store.stat(folder.resolve("absent"))).isEmpty();
      assertThat(store.stat(folder.asFolder())).isEmpty();
      assertThat(namesIn(store, folder.resolve("absent/"))).isEmpty();
    }
  }

  @Test
  public void aNameIsOpaqueText() {
    Location location = folderWith(Map.of(AWKWARD_NAME, "hello")).resolve(AWKWARD_NAME);
    try (StorageBackend.Store store = open()) {
      StoredObject object = store.stat(location).orElseThrow();

      assertThat(object.location()).isEqualTo(location);
      assertThat(read(store, object, 0, object.size())).isEqualTo("hello");
      assertThat(store.matches(object, Content.of(bytes("hello")))).isTrue();
    }
  }

  @Test
  public void anyRangeCanBeReadByManyThreads() {
    Location folder = folderWith(Map.of("digits", "0123456789", "empty", ""));
    try (StorageBackend.Store store = open()) {
      StoredObject digits = store.stat(folder.resolve("digits")).orElseThrow();

      assertThat(Parallel.map(List.of(0, 3, 7), 3, offset -> read(store, digits, offset, 3)))
          .containsExactly("012", "345", "789");
      assertThat(read(store, store.stat(folder.resolve("empty")).orElseThrow(), 0, 0)).isEmpty();
    }
  }

  @Test
  public void aListingHasEveryDepthAndNoNamesake() {
    Location folder =
        folderWith(Map.of("cats/a", "1", "cats/" + AWKWARD_NAME, "2", "cats-old/b", "3"));
    try (StorageBackend.Store store = open()) {
      assertThat(namesIn(store, folder.resolve("cats/")))
          .containsExactlyInAnyOrderElementsOf(
              hasFolders() ? List.of("a", AWKWARD_NAME) : List.of());
    }
  }

  @Test
  public void aReadOnlyStoreRefusesWrites() {
    Assumptions.assumeFalse(isWritable(), "the store is writable");
    try (StorageBackend.Store store = open()) {
      assertThatThrownBy(() -> store.write(newFolder().resolve("a"), Content.of(bytes("x"))))
          .isInstanceOf(StorageException.class);
    }
  }

  @Test
  public void aReplacedObjectHasANewVersionAndCannotBeReadAsTheOld() {
    assumeTrue(isWritable(), "the store is read-only");
    Location location = folderWith(Map.of("a", "old")).resolve("a");
    try (StorageBackend.Store store = open()) {
      StoredObject old = store.stat(location).orElseThrow();
      store.write(location, Content.of(bytes("newer")));
      StoredObject newer = store.stat(location).orElseThrow();

      assertThat(newer.version()).isPresent().isNotEqualTo(old.version());
      assertThat(newer.modifiedAt()).as("the time, by which retries tell a heartbeat").isPresent();
      assertThatThrownBy(() -> read(store, old, 0, old.size()))
          .isInstanceOfAny(StorageException.class, UncheckedIOException.class);
    }
  }

  @Test
  public void aWriteThatIsCalledOffLeavesTheOldObject() {
    assumeTrue(isWritable(), "the store is read-only");
    Location folder = folderWith(Map.of("a", "old"));
    try (StorageBackend.Store store = open()) {
      assertThatThrownBy(() -> store.write(folder.resolve("a"), new CalledOff()))
          .isInstanceOfAny(StorageException.class, UncheckedIOException.class);

      assertThat(read(store, store.stat(folder.resolve("a")).orElseThrow(), 0, 3)).isEqualTo("old");
      assertThat(namesIn(store, folder)).isSubsetOf("a");
    }
  }

  /**
   * A runner copies a checkpoint before it replaces it.
   *
   * @since 0.2.0
   */
  @Test
  public void aCopyKeepsItsContentWhenTheOriginalIsReplaced() {
    assumeTrue(isWritable(), "the store is read-only");
    Location folder = folderWith(Map.of(AWKWARD_NAME, "old"));
    try (StorageBackend.Store store = open()) {
      store.copy(store.stat(folder.resolve(AWKWARD_NAME)).orElseThrow(), folder.resolve("held/1"));
      store.write(folder.resolve(AWKWARD_NAME), Content.of(bytes("newer")));

      assertThat(read(store, store.stat(folder.resolve("held/1")).orElseThrow(), 0, 3))
          .isEqualTo("old");
    }
  }

  @Test
  public void aCreateNeverReplacesAnObject() {
    assumeTrue(isWritable(), "the store is read-only");
    Location location = folderWith(Map.of("a", "x")).resolve("claims/1");
    try (StorageBackend.Store store = open()) {
      assertThat(store.create(location, Content.of(bytes("one")))).isTrue();
      assertThat(store.create(location, Content.of(bytes("two")))).isFalse();

      assertThat(read(store, store.stat(location).orElseThrow(), 0, 3)).isEqualTo("one");
    }
  }

  @Test
  public void deletingTwiceIsHarmless() {
    assumeTrue(isWritable(), "the store is read-only");
    Location location = folderWith(Map.of("a", "x")).resolve("a");
    try (StorageBackend.Store store = open()) {
      store.delete(location);
      store.delete(location);

      assertThat(store.stat(location)).isEmpty();
    }
  }

  private static final class CalledOff implements Content {
    @Override
    public long size() {
      return 10;
    }

    @Override
    public InputStream open(long offset, long length) {
      return new SequenceInputStream(
          new ByteArrayInputStream(new byte[1]),
          new InputStream() {
            @Override
            public int read() {
              return read(new byte[1], 0, 1);
            }

            @Override
            public int read(byte[] buffer, int at, int wanted) {
              throw new UncheckedIOException(new IOException("the file changed"));
            }
          });
    }
  }

  private StorageBackend.Store open() {
    return plugin().open(new Context(environment()));
  }

  private Location folderWith(Map<String, String> files) {
    Location folder = newFolder();
    files.forEach((name, text) -> put(folder.resolve(name), bytes(text)));
    return folder;
  }

  private static List<String> namesIn(StorageBackend.Store store, Location folder) {
    try (Stream<StoredObject> objects = store.list(folder.asFolder())) {
      return objects
          .map(StoredObject::location)
          .filter(location -> !location.isFolder())
          .map(folder::relativize)
          .toList();
    }
  }

  private static String read(
      StorageBackend.Store store, StoredObject object, long offset, long length) {
    try (InputStream input = store.read(object, offset, length)) {
      return new String(input.readNBytes((int) length), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
