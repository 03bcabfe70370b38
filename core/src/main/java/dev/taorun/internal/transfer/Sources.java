package dev.taorun.internal.transfer;

import dev.taorun.model.Location;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StoredObject;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Tells whether a URI names one object, or a folder of the objects whose keys continue it with a
 * slash.
 */
public final class Sources {
  private Sources() {}

  /** What is at a location. */
  public enum Kind {
    FILE,
    FOLDER,
    NOTHING
  }

  public static Kind kindOf(Stores stores, Location location) {
    StorageBackend.Store store = stores.of(location);
    Optional<StoredObject> exact = location.isFolder() ? Optional.empty() : store.stat(location);
    if (exact.isPresent() && exact.get().size() > 0) {
      return Kind.FILE;
    }
    try (Stream<StoredObject> below = store.list(location.asFolder())) {
      if (below.findAny().isPresent()) {
        return Kind.FOLDER;
      }
    }
    return exact.isPresent() ? Kind.FILE : Kind.NOTHING;
  }

  /**
   * Returns a folder's files by their relative names. Folder markers are left out: those are keys
   * that end with a slash, and empty objects that have the name of a folder.
   */
  public static SortedMap<String, StoredObject> files(Location folder, List<StoredObject> listing) {
    NavigableMap<String, StoredObject> all = new TreeMap<>();
    listing.forEach(object -> all.put(folder.relativize(object.location()), object));
    SortedMap<String, StoredObject> files = new TreeMap<>();
    all.forEach(
        (name, object) -> {
          String next = all.ceilingKey(name + "/");
          boolean marker =
              object.location().isFolder()
                  || (object.size() == 0 && next != null && next.startsWith(name + "/"));
          if (!marker) {
            files.put(name, object);
          }
        });
    return files;
  }
}
