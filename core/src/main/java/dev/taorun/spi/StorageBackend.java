package dev.taorun.spi;

import dev.taorun.CredentialException;
import dev.taorun.StorageException;
import dev.taorun.model.Location;
import java.io.InputStream;
import java.net.URI;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Gives access to the objects under some URI schemes. The same code runs in the client and in each
 * rank's runner, to which its installed jar is shipped. For a plugin in a folder, the whole folder
 * is shipped. A jar on the class path lists the libraries that must be shipped with it in {@code
 * META-INF/taorun/class-path}.
 */
public interface StorageBackend extends Plugin {
  /** The schemes served, in lower case and without {@code ://}. */
  Set<String> schemes();

  /**
   * Opens the store. Core calls this only when a job uses one of the schemes, so it may ask for
   * credentials. {@link Network} gives it the user's proxy and certificate authorities.
   */
  Store open(StorageContext context);

  /**
   * Whether the location is a whole pretrained model, and therefore a folder. It must not do I/O.
   */
  default boolean holdsModel(Location location) {
    return false;
  }

  /** Returns the results root that the caller's variables imply, if any. It must not do I/O. */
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

  /**
   * Returns the settings that the caller gave for this store, which every job may use. It must not
   * do I/O.
   */
  default Variables jobVariables(StorageContext context) {
    return Variables.NONE;
  }

  /**
   * Says how this backend is set up for remote callers. It is empty if they may not use it, for
   * example because its URIs can name any host.
   */
  default Optional<RemoteUse> remoteUse() {
    return Optional.empty();
  }

  /**
   * A set of objects, in which folders are implied by the slashes in their paths. It must be
   * thread-safe. It reports failures as {@link StorageException} or {@link CredentialException},
   * and leaves retries to core.
   */
  interface Store extends AutoCloseable {
    /**
     * Looks up the object at exactly this location. The result is empty if that is a folder, or if
     * nothing is there.
     */
    Optional<StoredObject> stat(Location location);

    /**
     * Lists every object below the folder, at any depth and in any order, fetching them as the
     * stream is consumed. A path that ends with a slash marks a folder. The caller closes the
     * stream.
     */
    Stream<StoredObject> list(Location folder);

    /**
     * Reads a range of an object. It fails if the object has changed since {@link #stat} or {@link
     * #list} returned it.
     */
    InputStream read(StoredObject object, long offset, long length);

    /**
     * Fixes those of a job's inputs whose content can move, such as a branch of a repository. Core
     * calls this once, at submit. Every rank and attempt then fetches the returned locations, and
     * so does a job that resumes this one.
     *
     * @return for each input that can move, a location with the same scheme and authority that will
     *     always hold what the input holds now
     * @since 0.2.0
     */
    default Map<Location, Location> pin(Set<Location> inputs) {
      return Map.of();
    }

    /** Whether a downloaded copy has the object's checksum; true if the store keeps none. */
    default boolean matches(StoredObject object, Content copy) {
      return true;
    }

    /**
     * Begins to check a download of the object. The result is empty if only {@link #matches} can.
     *
     * @since 0.2.0
     */
    default Optional<RunningCheck> runningCheck(StoredObject object) {
      return Optional.empty();
    }

    /** Replaces the object atomically: if anything fails, the object is unchanged. */
    default void write(Location location, Content content) {
      throw StorageException.refused(
          "Cannot write " + location + ": that store is read-only", null);
    }

    /**
     * Writes a small object unless there is one already. Of several callers at once, exactly one
     * must succeed. This default looks first and then writes, so a store that can do both in one
     * step should override it.
     *
     * @return false if the object was there
     * @since 0.2.0
     */
    default boolean create(Location location, Content content) {
      if (stat(location).isPresent()) {
        return false;
      }
      write(location, content);
      return true;
    }

    /**
     * Copies an object within this store, atomically like {@link #write}. A store that can copy on
     * the server side should override this, because checkpoints are copied before they are
     * replaced.
     *
     * @since 0.2.0
     */
    default void copy(StoredObject source, Location target) {
      write(target, Content.of(this, source));
    }

    /** Deletes an object. It does nothing if there is no such object. */
    default void delete(Location location) {
      throw StorageException.refused(
          "Cannot delete " + location + ": that store is read-only", null);
    }

    /**
     * Returns a URL from which anyone can read the object for about this long, if the store
     * supports such URLs.
     */
    default Optional<URI> temporaryUrl(Location location, Duration validity) {
      return Optional.empty();
    }

    /**
     * Returns the variables that a runner needs to open this store, beyond {@link
     * StorageBackend#jobVariables}.
     */
    default Variables runnerVariables(RunnerSite site) {
      return Variables.NONE;
    }

    /**
     * Returns the authorities that this store trusts by a setting of its own, beyond those of
     * {@link Network}. Core adds them to the runner's {@code SSL_CERT_FILE}.
     *
     * @since 0.2.0
     */
    default List<X509Certificate> authorities() {
      return List.of();
    }

    /**
     * Looks for an object, at this location or below it, that cannot be read until it is restored
     * from an archive. A submit waits for this, so the search of a large folder may be partial.
     *
     * @since 0.2.0
     */
    default Optional<Location> findArchived(Location location) {
      return Optional.empty();
    }

    /**
     * Frees the space that is held by writes which began and never ended, because their process was
     * killed.
     *
     * @param isAbandoned tells which of the locations below the folder nobody is writing any more
     * @since 0.2.0
     */
    default void discardUnfinishedWrites(Location folder, Predicate<Location> isAbandoned) {}

    @Override
    default void close() {}
  }
}
