package dev.taorun.runner;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;

import dev.taorun.internal.protocol.Removal;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.FileNames;
import java.io.IOException;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Notes when rank 0 deletes or renames a folder in its outputs. The other ranks still hold their
 * shards of it, and a scan would miss a folder that came and went between two passes.
 */
final class FolderWatch implements Runnable {
  /** The kernel limits watches per user, and the job and its neighbours need some too. */
  private static final int MAX_FOLDERS = 2000;

  private final RankContext context;
  private final StoreClock clock;
  private final Map<WatchKey, Folder> watched = new HashMap<>();
  private final Set<String> folders = new HashSet<>();
  private final Map<String, Removal> removals = new ConcurrentHashMap<>();

  private record Folder(String path, Path onDisk) {
    Folder child(Path name) {
      return new Folder(path + "/" + FileNames.name(name), onDisk.resolve(name));
    }
  }

  FolderWatch(RankContext context, StoreClock clock) {
    this.context = context;
    this.clock = clock;
  }

  /** The latest of each path. */
  List<Removal> removals() {
    return List.copyOf(removals.values());
  }

  /** Runs until it is interrupted. */
  @Override
  public void run() {
    try (WatchService service = FileSystems.getDefault().newWatchService()) {
      for (RunnerPlan.Upload output : context.plan().outputs()) {
        watch(service, new Folder(output.output().name(), context.pathOf(output.place())));
      }
      while (true) {
        handle(service, service.take());
      }
    } catch (IOException e) {
      context
          .control()
          .say(
              "folders that are deleted between two uploads will not be noticed: "
                  + Failures.describe(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void handle(WatchService service, WatchKey key) {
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

  /** A folder that is watched already keeps its key, which shows that it was renamed. */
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
      // It is gone again, or cannot be read. The next scan deals with either.
      return;
    }
  }
}
