package dev.taorun.runner;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.results.Placed;
import dev.taorun.internal.transfer.FileNames;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Deletes what earlier attempts wrote or restored in the outputs, on a pod that continues into a
 * new attempt. The inputs and the workdir's files are kept, because they are not staged again. So
 * is a file that the restore would only download again.
 */
final class Leftovers {
  private final RankContext context;
  private final List<Path> inputs;
  private final Instant firstStart;
  private final Restored restoredFirst;
  private final Restored restoredLast;
  private final Map<String, Placed> toRestore;

  Leftovers(RankContext context, Map<String, Placed> toRestore) {
    this.toRestore = toRestore;
    this.context = context;
    this.inputs =
        context.plan().inputs().stream().map(input -> context.pathOf(input.place())).toList();
    Control last = context.control().lastRestoring();
    Control first = context.control().firstReady().orElse(last);
    this.firstStart = first.readySince().orElse(Instant.MAX);
    this.restoredFirst = first.restored();
    this.restoredLast = last.equals(first) ? restoredFirst : last.restored();
  }

  void delete() {
    for (RunnerPlan.Upload output : context.plan().outputs()) {
      Path root = context.pathOf(output.place());
      // An output folder may be a mount point, so only its content is deleted.
      if (output.folder()) {
        deleteWithin(root, output.output().name());
      } else {
        delete(root, output.output().name());
      }
    }
  }

  /** Returns whether the folder is empty now. */
  private boolean deleteWithin(Path folder, String path) {
    boolean empty = true;
    try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
      for (Path child : children) {
        empty &= delete(child, path + "/" + FileNames.name(folder.relativize(child)));
      }
      return empty;
    } catch (IOException e) {
      return leave(path, e);
    }
  }

  /** Deletes the file or folder if an earlier attempt left it, and returns whether it did. */
  private boolean delete(Path file, String path) {
    try {
      boolean leftOver =
          Stamp.of(file).filter(stamp -> !stamp.changedAt().isBefore(firstStart)).isPresent()
              || restoredFirst.at(path).isPresent();
      if (inputs.contains(file)
          || (Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS) && !deleteWithin(file, path))
          || !leftOver
          || isAsRestored(file, path)) {
        return false;
      }
      Files.deleteIfExists(file);
      return true;
    } catch (IOException e) {
      return leave(path, e);
    }
  }

  /**
   * Whether this file is the one to restore, because this rank stored it or got it in a restore,
   * and has not touched it since. The download then finds it current.
   */
  private boolean isAsRestored(Path file, String path) throws IOException {
    Placed placed = toRestore.get(path);
    if (placed == null || placed.entry().file().isEmpty() || placed.entry().isGrowing()) {
      return false;
    }
    Optional<Long> stamp = Stamp.of(file).map(Stamp::digest);
    return Stream.concat(Stream.of(placed.entry()), restoredLast.at(path).stream())
        .filter(held -> isSameFile(held, placed.entry()))
        .anyMatch(held -> stamp.equals(Optional.of(held.stamp())));
  }

  private static boolean isSameFile(Entry held, Entry wanted) {
    return held.body() instanceof Entry.File one
        && wanted.body() instanceof Entry.File other
        && one.version().equals(other.version())
        && one.size() == other.size()
        && one.executable() == other.executable();
  }

  private boolean leave(String path, IOException failure) {
    context.say(path + " stays as the last attempt left it: " + Failures.reasonOf(failure));
    return false;
  }
}
