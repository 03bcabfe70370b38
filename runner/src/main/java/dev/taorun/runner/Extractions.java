package dev.taorun.runner;

import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.transfer.Arrival;
import dev.taorun.internal.transfer.SafeFolder;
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

/**
 * Extracts archives into folders of their own, while they are still being downloaded if it is told
 * of that. Nothing is moved out of those folders until the download has been checked.
 */
final class Extractions implements AutoCloseable {
  private final RankContext context;
  private final Map<String, Future<Path>> begun = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());

  Extractions(RankContext context) {
    this.context = context;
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
      Path draft = Files.createDirectories(context.pathOf("runner/unpacking-" + UUID.randomUUID()));
      TarReader.extract(archive, new SafeFolder(draft));
      return draft;
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
