package dev.taorun.internal.transfer;

import dev.taorun.StorageException;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.nio.file.Files;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Refuses objects that would be saved as one file. A store tells {@code a/b} from {@code a//b} and
 * {@code a/./b}, which no disk does, and from {@code A/b}, which some disks do not.
 */
public final class Clashes {
  private Clashes() {}

  public static StorageException of(StoredObject first, StoredObject second) {
    return StorageException.refused(
        first + " and " + second + " are the same file on this disk; remove or rename one of them",
        null);
  }

  /** Checks the names, before anything is written. */
  static void requireDistinctNames(List<Downloader.Item> items) {
    Map<String, Downloader.Item> byName = new HashMap<>();
    for (Downloader.Item item : items) {
      Downloader.Item other = byName.put(SafeFolder.plainName(item.name()), item);
      if (other != null) {
        throw of(other.object(), item.object());
      }
    }
  }

  /**
   * Checks the written files, because only the disk knows whether it ignores case and accents'
   * forms.
   */
  static void requireDistinctFiles(List<Downloader.Item> items) throws IOException {
    Map<String, Downloader.Item> bySpelling = new HashMap<>();
    for (Downloader.Item item : items) {
      String spelling =
          Normalizer.normalize(SafeFolder.plainName(item.name()), Normalizer.Form.NFC)
              .toLowerCase(Locale.ROOT);
      Downloader.Item other = bySpelling.put(spelling, item);
      if (other != null
          && Files.isSameFile(
              other.folder().prepare(other.name()), item.folder().prepare(item.name()))) {
        throw of(other.object(), item.object());
      }
    }
  }
}
