package dev.taorun.internal.bundle;

import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.FileContent;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.IoErrors;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * A zip in a temporary file. The same content always gives the same bytes, and so the same digest.
 */
public record PackedArchive(Path file, String sha256, long size) implements Archive {
  private static final LocalDateTime FIXED_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  interface Filler {
    void fill(ZipOutputStream zip) throws IOException;
  }

  static PackedArchive of(int level, Filler filler) {
    try {
      Path file = Files.createTempFile("taorun-", ".zip");
      try (ZipOutputStream zip =
          new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file), 1 << 16))) {
        zip.setLevel(level);
        filler.fill(zip);
      } catch (IOException e) {
        Files.delete(file);
        throw e;
      }
      return new PackedArchive(file, Digests.sha256(file), Files.size(file));
    } catch (IOException e) {
      throw failure(e);
    }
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

  static boolean isStored(Stores stores, Location root, String sha256, long size) {
    Location blob = ResultsLayout.blob(root, sha256);
    return stores.of(blob).stat(blob).filter(stored -> stored.size() == size).isPresent();
  }

  @Override
  public void store(Stores stores, Location root) {
    if (isStored(stores, root, sha256, size)) {
      return;
    }
    Location blob = ResultsLayout.blob(root, sha256);
    try (FileChannel content = FileChannel.open(file)) {
      stores.of(blob).write(blob, new FileContent(content, 0, size));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    file.toFile().delete();
  }
}
