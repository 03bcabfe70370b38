package dev.taorun.internal.results;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.transfer.Downloader;
import dev.taorun.internal.transfer.Fingerprints;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Recreates stored files, links and folders on a disk as the job left them, for a download or a
 * restore. Names and link targets are checked, because those who can write to the store are not
 * trusted.
 */
public record TreeWriter(SafeFolder folder, List<Placed> tree, Consumer<String> notices) {
  /**
   * Makes a writer that skips the names and links which lead out of the folder, with a notice for
   * each.
   */
  public static TreeWriter of(SafeFolder folder, List<Placed> tree, Consumer<String> notices) {
    return new TreeWriter(
        folder, tree.stream().filter(placed -> isSafe(placed, notices)).toList(), notices);
  }

  private static boolean isSafe(Placed placed, Consumer<String> notices) {
    if (placed.entry().body() instanceof Entry.Link link) {
      boolean safe = SafeFolder.staysInside(placed.path(), link.target());
      if (!safe) {
        notices.accept("Skipped the link " + placed.path() + ": it leads out of the folder.");
      }
      return safe;
    }
    boolean safe = SafeFolder.isSafe(placed.path());
    if (!safe) {
      notices.accept("Skipped " + placed.path() + ": its name leads out of the folder.");
    }
    return safe;
  }

  /**
   * Returns the files to download. The downloads must be complete before {@link #finish} is called.
   *
   * @param isMountPoint tells which paths can be written in place but not replaced
   */
  public List<Downloader.Item> downloads(Predicate<String> isMountPoint) {
    return tree.stream()
        .flatMap(
            placed ->
                placed.object().stream()
                    .map(
                        object ->
                            new Downloader.Item(
                                object,
                                folder,
                                placed.path(),
                                isMountPoint.test(placed.path()),
                                Optional.of(placed.entry().modifiedAt()),
                                placed
                                    .entry()
                                    .file()
                                    .filter(file -> !file.version().isEmpty())
                                    .filter(file -> file.size() == object.size())
                                    .map(Entry.File::fingerprint))))
        .toList();
  }

  /**
   * Finishes the files, and creates the folders and links. Links are created last, so nothing is
   * written through one. Folders get their times at the very end, because creating an entry changes
   * them.
   */
  public void finish() {
    try {
      for (Placed placed : tree) {
        if (placed.entry().body() instanceof Entry.File file) {
          finishFile(placed, file);
        } else if (placed.entry().isFolder()) {
          folder.createFolder(placed.path());
        }
      }
    } catch (IOException e) {
      throw StorageException.refused("Cannot save the outputs: " + IoErrors.describe(e), e);
    }
    tree.stream().filter(placed -> placed.entry().target().isPresent()).forEach(this::finishOther);
    tree.stream().filter(placed -> placed.entry().isFolder()).forEach(this::finishOther);
  }

  private void finishFile(Placed placed, Entry.File listed) throws IOException {
    Path file = folder.prepare(placed.path());
    // A growing log is stored under one key, so its object may contain lines from after the
    // restored moment. Those are cut off.
    if (placed.object().orElseThrow().size() > listed.size()
        && Fingerprints.of(file, listed.size()) == listed.fingerprint()) {
      try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
        channel.truncate(listed.size());
      }
      setTime(file, placed);
    }
    if (listed.executable()) {
      folder.makeExecutable(placed.path());
    }
  }

  private void finishOther(Placed placed) {
    try {
      if (placed.entry().body() instanceof Entry.Link link) {
        folder.link(placed.path(), link.target());
      }
      setTime(folder.prepare(placed.path()), placed);
    } catch (IOException e) {
      notices.accept("Could not make " + placed.path() + " as it was: " + IoErrors.describe(e));
    }
  }

  private static void setTime(Path path, Placed placed) throws IOException {
    Files.getFileAttributeView(path, BasicFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
        .setTimes(FileTime.from(placed.entry().modifiedAt()), null, null);
  }
}
