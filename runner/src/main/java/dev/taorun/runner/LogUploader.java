package dev.taorun.runner;

import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.transfer.FileContent;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** Stores a growing log in segments, so that only the last segment is ever uploaded again. */
final class LogUploader {
  private final RankContext context;
  private final ResultsLayout layout;
  private long storedBytes;

  LogUploader(RankContext context, ResultsLayout layout) {
    this.context = context;
    this.layout = layout;
  }

  void upload(Retry retry) {
    if (!Files.exists(context.control().log())) {
      return;
    }
    try (FileChannel log = FileChannel.open(context.control().log())) {
      long size = log.size();
      while (storedBytes < size) {
        long index = storedBytes / ResultsLayout.LOG_SEGMENT_BYTES;
        long start = index * ResultsLayout.LOG_SEGMENT_BYTES;
        Content segment =
            new FileContent(log, start, Math.min(ResultsLayout.LOG_SEGMENT_BYTES, size - start));
        Location location = layout.logSegment(context.rank(), index);
        retry.run(() -> context.stores().of(location).write(location, segment));
        storedBytes = start + segment.size();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
