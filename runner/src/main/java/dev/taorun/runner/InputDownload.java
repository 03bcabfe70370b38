package dev.taorun.runner;

import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.transfer.Arrival;
import dev.taorun.internal.transfer.Downloader;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.model.TransferProgress;
import dev.taorun.spi.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;

/**
 * Downloads the files of a tree in batches, so that memory does not grow with their number, and
 * reports the progress of the whole.
 */
final class InputDownload {
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(5);

  private final RankContext context;
  private final Retry retry;
  private final InputTree tree;
  private final Consumer<Arrival> onArrival;
  private final LongSummaryStatistics all = new LongSummaryStatistics();
  private final LongSummaryStatistics done = new LongSummaryStatistics();
  private final List<InputTree.Node> batch = new ArrayList<>();
  private Deadline nextProgress = Deadline.after(PROGRESS_INTERVAL);

  InputDownload(RankContext context, Retry retry, InputTree tree, Consumer<Arrival> onArrival) {
    this.context = context;
    this.retry = retry;
    this.tree = tree;
    this.onArrival = onArrival;
  }

  /** Returns the sizes of the files. */
  LongSummaryStatistics run(int filesAtOnce) {
    tree.forEachFile(file -> all.accept(file.object().size()));
    tree.forEachFile(
        file -> {
          batch.add(file);
          if (batch.size() == filesAtOnce) {
            fetchBatch();
          }
        });
    fetchBatch();
    return all;
  }

  private void fetchBatch() {
    // A SafeFolder remembers each folder that it has made, so it lives for only one batch.
    SafeFolder scratch = new SafeFolder(context.scratch());
    List<Downloader.Item> items =
        batch.stream()
            .map(
                file ->
                    new Downloader.Item(
                        file.object(),
                        scratch,
                        file.path(),
                        !file.input().folder() && file.input().mounted()))
            .toList();
    context
        .plan()
        .inputCache()
        .ifPresentOrElse(
            cache -> new InputCache(context, cache).fetch(items, this::download),
            () -> download(items));
    batch.forEach(file -> done.accept(file.object().size()));
    batch.clear();
  }

  private void download(List<Downloader.Item> items) {
    new Downloader(context.stores(), retry, items, this::report)
        .inMemoryOf(RankContext.memoryBytes())
        .telling(onArrival)
        .run();
  }

  private synchronized void report(TransferProgress ofBatch) {
    if (nextProgress.hasPassed()) {
      nextProgress = Deadline.after(PROGRESS_INTERVAL);
      context.say(
          Activity.FETCHED.opening()
              + new TransferProgress(
                  done.getCount() + ofBatch.files(),
                  all.getCount(),
                  done.getSum() + ofBatch.bytes(),
                  all.getSum()));
    }
  }
}
