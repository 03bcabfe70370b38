package dev.taorun;

import dev.taorun.model.Result;
import dev.taorun.model.TransferProgress;
import dev.taorun.spi.Content;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The files of all ranks of a job as one tree, as a resume would get them. The shards of a
 * checkpoint are in one folder, and files that the job has deleted are left out. Each call reads
 * the store again.
 *
 * @since 0.2.0
 */
public interface MergedResults {
  /** Lists the files, sorted by path. */
  List<Result> list();

  /**
   * Returns the content of the file at this path, following a link. Empty if there is no such file.
   */
  Optional<Content> content(String path);

  /**
   * Downloads the tree into a folder, in the same way as {@link
   * Taorun#download(dev.taorun.model.JobId, Path, Consumer)}.
   */
  List<Result> download(Path folder, Consumer<TransferProgress> onProgress);
}
