package dev.taorun.internal.results;

import dev.taorun.internal.transfer.Downloader;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.model.Result;
import dev.taorun.model.TransferProgress;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Consumer;

/** Copies a job's outputs to a local folder. Whoever can write to the bucket is not trusted. */
public record ResultsDownload(StoredJob job, Path target, Consumer<String> notices) {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  public List<Result> run(Consumer<TransferProgress> onProgress) {
    SafeFolder folder = new SafeFolder(target);
    Map<String, String> links = job.links();
    SortedMap<String, StoredObject> files = job.files();
    // What was a file at an earlier upload may have become a link since.
    files.keySet().removeAll(links.keySet());
    for (String name : List.copyOf(files.keySet())) {
      if (!SafeFolder.isSafe(name)) {
        notices.accept("Skipped " + files.remove(name) + ": its name leads out of the folder.");
      }
    }
    List<Downloader.Item> items =
        files.entrySet().stream()
            .map(file -> new Downloader.Item(file.getValue(), folder, file.getKey(), false))
            .toList();
    int kept =
        new Downloader(job.stores(), new Retry(PATIENCE, failure -> {}), items, onProgress).run();
    if (kept > 0) {
      notices.accept(
          "Skipped " + kept + " of " + items.size() + " files, which were there already.");
    }
    links.forEach((name, linkTarget) -> link(folder, name, linkTarget));
    return StoredJob.describe(files);
  }

  private void link(SafeFolder folder, String name, String linkTarget) {
    if (!SafeFolder.staysInside(name, linkTarget)) {
      notices.accept("Skipped the link " + name + ": it leads out of the folder.");
      return;
    }
    try {
      folder.link(name, linkTarget);
    } catch (IOException e) {
      notices.accept("Could not make the link " + name + ": " + IoErrors.describe(e));
    }
  }
}
