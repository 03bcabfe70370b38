package dev.taorun.internal.history;

import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Writes files that are whole or absent, whenever the process or the machine dies. */
final class AtomicFiles {
  private AtomicFiles() {}

  /** The file is readable by its owner alone. */
  static void write(Path file, byte[] content) throws IOException {
    Path folder = Files.createDirectories(requireNonNull(file.getParent()));
    Path draft = Files.createTempFile(folder, ".", ".tmp");
    try {
      try (FileOutputStream output = new FileOutputStream(draft.toFile())) {
        output.write(content);
        output.getFD().sync();
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
