package dev.taorun.spi;

import dev.taorun.CredentialException;
import dev.taorun.StorageException;
import dev.taorun.model.Location;
import java.io.InputStream;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Gives access to the objects under some URI schemes. */
public interface StorageBackend extends Plugin {
  /** The schemes served, in lower case and without {@code ://}. */
  Set<String> schemes();

  /** Called only when a job uses one of the schemes, so it may ask for credentials. */
  Store open(StorageContext context);

  /**
   * Objects, with folders implied by the slashes in their paths. Safe for many threads. Failures
   * are reported as {@link StorageException} or {@link CredentialException}.
   */
  interface Store extends AutoCloseable {
    /** The object at exactly this location; empty for a folder, or if there is none. */
    Optional<StoredObject> stat(Location location);

    /** Every object below the folder, at any depth, in any order. The caller closes the stream. */
    Stream<StoredObject> list(Location folder);

    /** Reads a range of an object. Fails if the object has changed since it was looked at. */
    InputStream read(StoredObject object, long offset, long length);

    @Override
    default void close() {}
  }
}
