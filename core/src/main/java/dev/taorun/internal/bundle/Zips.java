package dev.taorun.internal.bundle;

import dev.taorun.TaorunException;
import dev.taorun.spi.IoErrors;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Writes zips to temporary files. The same content always gives the same bytes, and so the same
 * digest.
 */
final class Zips {
  private static final LocalDateTime FIXED_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  private Zips() {}

  interface Filler {
    void fill(ZipOutputStream zip) throws IOException;
  }

  static Path write(int level, Filler filler) throws IOException {
    Path file = Files.createTempFile("taorun-", ".zip");
    try (ZipOutputStream zip =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file), 1 << 16))) {
      zip.setLevel(level);
      filler.fill(zip);
    } catch (IOException e) {
      Files.delete(file);
      throw e;
    }
    return file;
  }

  static ZipEntry entry(String name, String comment) {
    ZipEntry entry = new ZipEntry(name);
    entry.setTimeLocal(FIXED_TIME);
    entry.setComment(comment);
    return entry;
  }

  static TaorunException failure(IOException cause) {
    return new TaorunException("Cannot pack the job's files: " + IoErrors.describe(cause), cause);
  }
}
