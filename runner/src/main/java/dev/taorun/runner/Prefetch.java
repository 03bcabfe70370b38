package dev.taorun.runner;

import dev.taorun.internal.results.Placed;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.Downloader;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.internal.transfer.Trees;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Holds the files that a replacement pod downloads before its restore may begin, such as while its
 * image is pulled. The lost attempt may still be writing then. So the files lie outside the
 * outputs, each under a name that stands for one version of one object, and the restore takes only
 * those that it would have downloaded itself.
 */
final class Prefetch {
  private final RankContext context;
  private final Path folder;

  Prefetch(RankContext context) {
    this.context = context;
    this.folder = context.pathOf("runner/prefetched");
  }

  /** Each file's path is its place in the scratch folder, here and in {@link #moveIntoPlace}. */
  void download(Stream<Placed> files) {
    SafeFolder target = new SafeFolder(folder);
    List<Downloader.Item> items =
        files
            .filter(file -> objectOf(file).version().isPresent())
            .map(
                file ->
                    new Downloader.Item(
                        objectOf(file),
                        target,
                        nameOf(file),
                        false,
                        Optional.of(file.entry().modifiedAt()),
                        Optional.empty()))
            .toList();
    new Downloader(context.stores(), Retry.NEVER, items, progress -> {})
        .inMemoryOf(RankContext.memoryBytes())
        .run();
  }

  /**
   * Moves those of the files that are here to their places, where a download finds them current,
   * and deletes the rest.
   */
  void moveIntoPlace(Stream<Placed> files) throws IOException {
    if (!Files.isDirectory(folder)) {
      return;
    }
    SafeFolder scratch = new SafeFolder(context.scratch());
    for (Placed file : files.toList()) {
      Path fetched = folder.resolve(nameOf(file));
      if (Files.exists(fetched)) {
        Files.move(fetched, scratch.prepare(file.path()), StandardCopyOption.REPLACE_EXISTING);
      }
    }
    Trees.delete(folder);
  }

  private static String nameOf(Placed file) {
    StoredObject object = objectOf(file);
    return Digests.sha256(
        String.join("\0", file.path(), object.location().toString(), object.version().orElse("")));
  }

  private static StoredObject objectOf(Placed file) {
    return file.object().orElseThrow();
  }
}
