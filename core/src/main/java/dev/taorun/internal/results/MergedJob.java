package dev.taorun.internal.results;

import dev.taorun.MergedResults;
import dev.taorun.model.DownloadQuery;
import dev.taorun.model.Result;
import dev.taorun.model.TransferProgress;
import dev.taorun.spi.Content;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Presents the stored outputs of all ranks as one tree. */
public record MergedJob(StoredJob job, Consumer<String> notices) implements MergedResults {
  @Override
  public List<Result> list() {
    return ResultTree.merged(job).results();
  }

  @Override
  public Optional<Content> content(String path) {
    Map<String, Placed> tree = ResultTree.merged(job).tree();
    return Optional.ofNullable(tree.get(path))
        .map(found -> tree.get(found.entry().target().orElse(path)))
        .flatMap(Placed::object)
        .map(object -> Content.of(job.stores().of(object.location()), object));
  }

  @Override
  public List<Result> download(Path folder, Consumer<TransferProgress> onProgress) {
    return new ResultsDownload(job, folder, notices)
        .run(DownloadQuery.all().withMerged(true), onProgress);
  }
}
