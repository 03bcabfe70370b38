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
  private final Map<String, Placed> toRestore;

  Leftovers(RankContext context, Map<String, Placed> toRestore) {
    this.toRestore = toRestore;
    this.context = context;
    this.inputs =
        context.plan().inputs().stream().map(input -> context.pathOf(input.place())).toList();
    Control first = new Control(context.control().root());
    this.firstStart = first.readySince().orElse(Instant.MAX);
    this.restoredFirst = first.restored();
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
              || restoredFirst.own().entries().containsKey(path)
              || restoredFirst.foreign().entries().containsKey(path);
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
   * Whether this is the very file that was stored, and untouched since. The download then finds it
   * current.
   */
  private boolean isAsRestored(Path file, String path) throws IOException {
    Placed placed = toRestore.get(path);
    return placed != null
        && placed.entry().file().filter(listed -> listed.growth() == Entry.Growth.NONE).isPresent()
        && Stamp.of(file).filter(stamp -> stamp.digest() == placed.entry().stamp()).isPresent();
  }

  private boolean leave(String path, IOException failure) {
    context.say(path + " stays as the last attempt left it: " + Failures.reasonOf(failure));
    return false;
  }
}
