package dev.taorun.internal.results;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.spi.StoredObject;
import java.time.Instant;
import java.util.Optional;

/**
 * A file, link or folder to be made on a disk.
 *
 * @param rank the rank that stored it
 * @param object the object that holds a file's content; empty for a link or a folder
 */
public record Placed(String path, int rank, Entry entry, Optional<StoredObject> object) {
  /**
   * Describes a file that is in no inventory, from its object alone. Release 0.1.0 stored all files
   * that way.
   */
  static Placed unlisted(String path, StoredObject object) {
    Entry.File file =
        new Entry.File(object.size(), false, "", 0, Entry.Growth.NONE, Optional.empty());
    return new Placed(
        path,
        0,
        unlisted(path, file, object.modifiedAt().orElseGet(Instant::now)),
        Optional.of(object));
  }

  static Placed link(String path, String target) {
    return new Placed(
        path, 0, unlisted(path, new Entry.Link(target), Instant.now()), Optional.empty());
  }

  private static Entry unlisted(String path, Entry.Body body, Instant modifiedAt) {
    return new Entry(path, body, modifiedAt, modifiedAt.toEpochMilli(), 0, Entry.State.PRESENT, 0);
  }

  public Placed at(String newPath) {
    return new Placed(newPath, rank, entry, object);
  }
}
