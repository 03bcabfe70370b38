package dev.taorun.internal.results;

import dev.taorun.internal.transfer.Downloader;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.model.DownloadQuery;
import dev.taorun.model.Result;
import dev.taorun.model.TransferProgress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Copies a job's outputs to a local folder. */
public record ResultsDownload(StoredJob job, Path target, Consumer<String> notices) {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  public List<Result> run(DownloadQuery query, Consumer<TransferProgress> onProgress) {
    return download(new ResultChoice(job, query).tree(), onProgress);
  }

  private List<Result> download(ResultTree results, Consumer<TransferProgress> onProgress) {
    TreeWriter writer =
        TreeWriter.of(new SafeFolder(target), List.copyOf(results.tree().values()), notices);
    List<Downloader.Item> items = writer.downloads(path -> false);
    int kept =
        new Downloader(job.stores(), new Retry(PATIENCE, failure -> {}), items, onProgress).run();
    if (kept > 0) {
      notices.accept(
          "Skipped " + kept + " of " + items.size() + " files, which were there already.");
    }
    writer.finish();
    return results.results().stream().filter(result -> SafeFolder.isSafe(result.path())).toList();
  }
}
