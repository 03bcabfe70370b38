package dev.taorun.runner;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.Downloader;
import dev.taorun.internal.transfer.FileContent;
import dev.taorun.model.Location;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A cache of inputs that jobs share. An entry is named by its object's URI, version and size, so no
 * job gets a stale file. It appears whole or not at all, so jobs need no lock. Each job works on
 * its own copy of the entry.
 */
record InputCache(RankContext context, Location folder) {
  private static final int THREADS = 8;

  /**
   * Fetches each item from the cache if it is there, and from its source otherwise. Then adds the
   * missing items to the cache.
   */
  void fetch(List<Downloader.Item> items, Consumer<List<Downloader.Item>> download) {
    List<Optional<StoredObject>> entries =
        Parallel.map(items, THREADS, item -> find(item.object()));
    List<Downloader.Item> sourced = new ArrayList<>();
    List<Downloader.Item> missed = new ArrayList<>();
    for (int i = 0; i < items.size(); i++) {
      Downloader.Item item = items.get(i);
      sourced.add(
          new Downloader.Item(
              entries.get(i).orElse(item.object()), item.folder(), item.name(), item.inPlace()));
      if (entries.get(i).isEmpty()) {
        missed.add(item);
      }
    }
    if (!items.isEmpty()) {
      context.say(
          Activity.FETCHING.opening()
              + (items.size() - missed.size())
              + " of "
              + items.size()
              + " files from the cache");
    }
    download.accept(sourced);
    try {
      Parallel.forEach(missed, THREADS, this::add);
    } catch (StorageException | UncheckedIOException e) {
      context.say("the cache was not filled. " + Failures.describe(e));
    }
  }

  private Optional<StoredObject> find(StoredObject object) {
    try {
      return entryFor(object)
          .flatMap(entry -> context.stores().of(entry).stat(entry))
          .filter(entry -> entry.size() == object.size());
    } catch (StorageException e) {
      return Optional.empty();
    }
  }

  private void add(Downloader.Item item) {
    entryFor(item.object())
        .ifPresent(
            entry -> {
              try (FileChannel file = FileChannel.open(context.pathOf(item.name()))) {
                context
                    .stores()
                    .of(entry)
                    .write(entry, new FileContent(file, 0, item.object().size()));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  /**
   * Returns where the object is cached. An object without a version is not cached, because a change
   * to it could not be detected.
   */
  private Optional<Location> entryFor(StoredObject object) {
    return object
        .version()
        .map(version -> Digests.sha256(object.location() + "\n" + version + "\n" + object.size()))
        .map(key -> folder.resolve("v1/" + key.substring(0, 2) + "/" + key));
  }
}
