package dev.taorun.runner;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;

import dev.taorun.internal.protocol.Removal;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Records when rank 0 deletes or renames a folder in its outputs. A restore needs to know, because
 * the other ranks still hold their shards of that folder. Scans alone would miss a folder that was
 * created and deleted between two passes.
 */
final class FolderWatch implements AutoCloseable {
  /** The kernel limits watches per user, and the job and its neighbours need some too. */
  private static final int MAX_FOLDERS = 2000;

  private final RankContext context;
  private final StoreClock clock;
  private final Map<WatchKey, Folder> watched = new LinkedHashMap<>();
  private final Set<String> folders = new HashSet<>();
  private final Map<String, Removal> removals = new HashMap<>();
  private Optional<WatchService> service = Optional.empty();

  private record Folder(String path, Path onDisk) {
    Folder child(Path name) {
      return new Folder(path + "/" + FileNames.name(name), onDisk.resolve(name));
    }
  }

  FolderWatch(RankContext context, StoreClock clock) {
    this.context = context;
    this.clock = clock;
  }

  /** Starts watching. Call it before the command starts, or the first folders are missed. */
  synchronized void start() {
    try {
      WatchService opened = FileSystems.getDefault().newWatchService();
      service = Optional.of(opened);
      for (RunnerPlan.Upload output : context.plan().outputs()) {
        watch(opened, new Folder(output.output().name(), context.pathOf(output.place())));
      }
      Parallel.daemon("folders", () -> follow(opened));
    } catch (IOException e) {
      context.say(
          "folders that are deleted between two uploads will not be noticed: "
              + Failures.describe(e));
    }
  }

  /** Processes the events that are waiting, and returns the latest removal of each path. */
  synchronized List<Removal> removals() {
    service.ifPresent(open -> List.copyOf(watched.keySet()).forEach(key -> handle(open, key)));
    return List.copyOf(removals.values());
  }

  private void follow(WatchService open) {
    try {
      while (true) {
        handle(open, open.take());
      }
    } catch (ClosedWatchServiceException | InterruptedException e) {
      // The attempt is over.
      return;
    }
  }

  @Override
  public synchronized void close() {
    try {
      if (service.isPresent()) {
        service.get().close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void handle(WatchService service, WatchKey key) {
    Folder parent = watched.get(key);
    for (WatchEvent<?> event : key.pollEvents()) {
      if (parent != null && event.context() instanceof Path name) {
        Folder child = parent.child(name);
        if (event.kind() == ENTRY_CREATE) {
          watch(service, child);
        } else if (folders.remove(child.path())) {
          removals.put(child.path(), new Removal(child.path(), clock.now(), Optional.empty()));
        }
      }
    }
    if (!key.reset()) {
      watched.remove(key);
    }
  }

  /**
   * Watches the folder and all folders below it. A folder that is already watched keeps its watch
   * key, so a known key under a new path shows a rename.
   */
  private void watch(WatchService service, Folder folder) {
    if (!Files.isDirectory(folder.onDisk(), LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    folders.add(folder.path());
    if (watched.size() >= MAX_FOLDERS) {
      return;
    }
    try {
      Folder before =
          watched.put(folder.onDisk().register(service, ENTRY_CREATE, ENTRY_DELETE), folder);
      if (before != null && !before.path().equals(folder.path())) {
        folders.remove(before.path());
        removals.put(
            before.path(), new Removal(before.path(), clock.now(), Optional.of(folder.path())));
      }
      try (DirectoryStream<Path> children = Files.newDirectoryStream(folder.onDisk())) {
        children.forEach(child -> watch(service, folder.child(folder.onDisk().relativize(child))));
      }
    } catch (IOException | DirectoryIteratorException e) {
      // The folder has been deleted again, or cannot be read. The next scan handles both cases.
      return;
    }
  }
}
