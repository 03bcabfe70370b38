package dev.taorun;

import dev.taorun.model.Result;
import dev.taorun.model.TransferProgress;
import dev.taorun.spi.Content;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The files of all ranks of a job as one tree, as a resume would get them: the shards of a
 * checkpoint side by side, and nothing that the job has deleted. Each call reads the store anew.
 *
 * @since 0.2.0
 */
public interface MergedResults {
  /** The files, by path. */
  List<Result> list();

  /** The bytes of one of the files, or of a link to one; empty if there is none at this path. */
  Optional<Content> content(String path);

  /** As {@link Taorun#download}. */
  List<Result> download(Path folder, Consumer<TransferProgress> onProgress);
}
