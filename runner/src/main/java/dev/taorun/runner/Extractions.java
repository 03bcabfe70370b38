package dev.taorun.runner;

import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.transfer.Arrival;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.internal.transfer.Trees;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Extracts archives into folders of their own, while they are still being downloaded if it is told
 * of that. Nothing is moved out of those folders until the download has been checked.
 */
final class Extractions implements AutoCloseable {
  private final RankContext context;
  private final Path drafts;
  private final Map<String, Future<Path>> begun = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());

  /** Deletes what a runner had extracted before it was restarted. */
  Extractions(RankContext context) throws IOException {
    this.context = context;
    this.drafts = context.pathOf("runner/unpacking");
    Trees.delete(drafts);
  }

  void begin(Arrival archive) {
    begun.put(archive.item().name(), threads.submit(() -> extract(archive.open())));
  }

  /** Returns a new folder that holds the content of a downloaded archive. */
  Path contentOf(String place) throws IOException {
    context.say(
        Activity.FETCHED.opening()
            + place.substring(place.lastIndexOf('/') + 1)
            + "; unpacking it");
    Future<Path> content = begun.remove(place);
    if (content == null) {
      content = threads.submit(() -> extract(Files.newInputStream(context.pathOf(place))));
    }
    try {
      return content.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } catch (ExecutionException e) {
      throw new IOException(
          "cannot unpack "
              + place
              + ": "
              + (e.getCause() instanceof IOException cause
                  ? IoErrors.describe(cause)
                  : e.getCause()),
          e);
    }
  }

  private Path extract(InputStream archive) throws IOException {
    try (archive) {
      Path draft = Files.createDirectories(drafts.resolve(UUID.randomUUID().toString()));
      TarReader.extract(archive, new SafeFolder(draft));
      return draft;
    }
  }

  /** Deletes the content that was not moved out. */
  @Override
  public void close() throws IOException {
    threads.shutdownNow();
    try {
      threads.awaitTermination(1, TimeUnit.DAYS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
    Trees.delete(drafts);
  }
}
