package dev.taorun.internal.bundle;

import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.FileContent;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** An archive in a temporary file. */
record PackedArchive(Path file, String sha256, long size) implements Archive {
  static PackedArchive of(int level, Zips.Filler filler) {
    try {
      Path file = Zips.write(level, filler);
      return new PackedArchive(file, Digests.sha256(file), Files.size(file));
    } catch (IOException e) {
      throw Zips.failure(e);
    }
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
      throw Zips.failure(e);
    }
  }

  @Override
  public void close() {
    file.toFile().delete();
  }
}
