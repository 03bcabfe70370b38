package dev.taorun.spi;

import dev.taorun.CredentialException;
import dev.taorun.StorageException;
import dev.taorun.model.Location;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gives access to the objects under some URI schemes. The same code runs on the client and, shipped
 * from its installed jar, beside each rank. A plugin's whole folder travels. A jar on the class
 * path names the libraries that must go with it in {@code META-INF/taorun/class-path}.
 */
public interface StorageBackend extends Plugin {
  /** The schemes served, in lower case and without {@code ://}. */
  Set<String> schemes();

  /** Called only when a job uses one of the schemes, so it may ask for credentials. */
  Store open(StorageContext context);

  /** Whether the location is a whole pretrained model, and so a folder. Does no I/O. */
  default boolean holdsModel(Location location) {
    return false;
  }

  /** The results root that the caller's variables imply, if any. Does no I/O. */
  default Optional<Location> defaultResultsRoot(StorageContext context) {
    return Optional.empty();
  }

  /**
   * The variable that {@link #defaultResultsRoot} reads, which core names when a job needs a
   * results root and has none.
   *
   * @since 0.2.0
   */
  default Optional<String> resultsRootVariable() {
    return Optional.empty();
  }

  /** Settings that the caller gave for this store, which every job may use. Does no I/O. */
  default Variables jobVariables(StorageContext context) {
    return Variables.NONE;
  }

  /** Empty if remote callers may not use this backend: because a URI can name any host, say. */
  default Optional<RemoteUse> remoteUse() {
    return Optional.empty();
  }

  /**
   * Objects, with folders implied by the slashes in their paths. Safe for many threads. Failures
   * are reported as {@link StorageException} or {@link CredentialException}; core does the retries.
   */
  interface Store extends AutoCloseable {
    /** The object at exactly this location; empty for a folder, or if there is none. */
    Optional<StoredObject> stat(Location location);

    /**
     * Every object below the folder, at any depth, in any order, fetched as it is consumed. A path
     * that ends with a slash marks a folder. The caller closes the stream.
     */
    Stream<StoredObject> list(Location folder);

    /** Reads a range of an object. Fails if the object has changed since it was looked at. */
    InputStream read(StoredObject object, long offset, long length);

    /** Whether a downloaded copy has the object's checksum; true if the store keeps none. */
    default boolean matches(StoredObject object, Content copy) {
      return true;
    }

    /** Replaces the object whole, or, if anything fails, not at all. */
    default void write(Location location, Content content) {
      throw StorageException.refused(
          "Cannot write " + location + ": that store is read-only", null);
    }

    /**
     * Copies an object of this store, as whole as {@link #write} writes. A store that can copy by
     * itself overrides this, since checkpoints are copied before they are replaced.
     *
     * @since 0.2.0
     */
    default void copy(StoredObject source, Location target) {
      write(target, Content.of(this, source));
    }

    /** Harmless if there is no such object. */
    default void delete(Location location) {
      throw StorageException.refused(
          "Cannot delete " + location + ": that store is read-only", null);
    }

    /** A URL from which anyone can read the object for about this long, if the store gives such. */
    default Optional<URI> temporaryUrl(Location location, Duration validity) {
      return Optional.empty();
    }

    /** What a runner needs to open this store, beyond {@link StorageBackend#jobVariables}. */
    default Variables runnerVariables(RunnerSite site) {
      return Variables.NONE;
    }

    @Override
    default void close() {}
  }
}
