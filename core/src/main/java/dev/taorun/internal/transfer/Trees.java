package dev.taorun.internal.transfer;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Works on a folder together with all that it holds. */
public final class Trees {
  private Trees() {}

  /** Deletes the folder if it exists, without following the links in it. */
  public static void delete(Path top) throws IOException {
    if (Files.exists(top)) {
      try (Stream<Path> tree = Files.walk(top)) {
        for (Path entry : tree.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(entry);
        }
      }
    }
  }
}
