package dev.taorun.internal.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.protocol.WorkdirArchive;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import java.nio.file.Files;
import java.util.Map;
import java.util.zip.Deflater;

/**
 * A zip that is stored under the results root and named by its digest, so that all jobs share one
 * copy.
 */
public interface Archive extends AutoCloseable {
  String sha256();

  /** Stores it under the results root, unless an earlier job did. */
  void store(Stores stores, Location root);

  @Override
  void close();

  static PackedArchive of(Workdir workdir) {
    return PackedArchive.of(
        Deflater.BEST_SPEED,
        zip -> {
          for (Workdir.Entry file : workdir.files()) {
            zip.putNextEntry(
                PackedArchive.entry(
                    file.path(), file.executable() ? WorkdirArchive.EXECUTABLE : ""));
            Files.copy(workdir.root().resolve(FileNames.path(file.path())), zip);
          }
          for (String folder : workdir.bareFolders()) {
            zip.putNextEntry(PackedArchive.entry(folder + "/", ""));
          }
          for (Map.Entry<String, String> link : workdir.links().entrySet()) {
            zip.putNextEntry(PackedArchive.entry(link.getKey(), WorkdirArchive.LINK));
            zip.write(link.getValue().getBytes(UTF_8));
          }
        });
  }
}
