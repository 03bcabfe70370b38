package dev.taorun.internal.history;

import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * Writes files atomically: even if the process or the machine dies, a file is never left
 * half-written.
 */
final class AtomicFiles {
  private AtomicFiles() {}

  /** Moves a fully written temporary file to its final name. */
  interface Naming {
    boolean name(Path draft) throws IOException;
  }

  static void write(Path file, byte[] content) throws IOException {
    write(
        requireNonNull(file.getParent()),
        content,
        draft -> {
          Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
          return true;
        });
  }

  /** Writes a file that only its owner can read, and returns the result of {@code naming}. */
  static boolean write(Path folder, byte[] content, Naming naming) throws IOException {
    Path draft = Files.createTempFile(Files.createDirectories(folder), ".", ".tmp");
    try {
      try (FileOutputStream output = new FileOutputStream(draft.toFile())) {
        output.write(content);
        output.getFD().sync();
      }
      return naming.name(draft);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
