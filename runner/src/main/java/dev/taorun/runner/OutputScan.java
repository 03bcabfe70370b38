package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.FileNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.FileVisitor;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.NotLinkException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a rank's outputs hold at one moment, by paths that start with an output's name. Links are
 * never followed, so a loop cannot trap the scan and a link cannot bring in other files. A path
 * that cannot be read is recorded, and the scan goes on.
 *
 * @param unreadable the reason why each of these paths cannot be stored
 */
record OutputScan(
    Map<String, OutputFile> files,
    Map<String, Stamp> folders,
    Map<String, OutputLink> links,
    Map<String, String> unreadable,
    List<String> warnings) {

  /** A regular file, with its attributes at the time of the scan. */
  record OutputFile(Path path, Stamp stamp) {}

  /** A link within its output, with a relative target. */
  record OutputLink(String target, Stamp stamp) {}

  OutputScan() {
    this(new HashMap<>(), new HashMap<>(), new HashMap<>(), new HashMap<>(), new ArrayList<>());
  }

  static OutputScan of(RankContext context) {
    OutputScan scan = new OutputScan();
    for (RunnerPlan.Upload output : context.plan().outputs()) {
      Path root = context.pathOf(output.place());
      Path rootInJob = output.path().startsWith("/") ? FileNames.path(output.path()) : root;
      try {
        Files.walkFileTree(root, scan.new Visitor(output.output().name(), root, rootInJob));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return scan;
  }

  /** Whether the path is known to be gone, and not merely hidden in an unreadable folder. */
  boolean lacks(String path) {
    return !files.containsKey(path)
        && !folders.containsKey(path)
        && !links.containsKey(path)
        && OutputPaths.upFrom(path).noneMatch(unreadable::containsKey);
  }

  /**
   * Walks one output. The job may see the output at another absolute path than the runner does, and
   * its absolute links use that path, {@code rootInJob}.
   */
  private final class Visitor implements FileVisitor<Path> {
    private final String output;
    private final Path root;
    private final Path rootInJob;

    Visitor(String output, Path root, Path rootInJob) {
      this.output = output;
      this.root = root;
      this.rootInJob = rootInJob;
    }

    @Override
    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
      Optional<Stamp> stamp = look(folder);
      stamp.ifPresent(found -> folders.put(pathOf(folder), found));
      return stamp.isPresent() ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      if (attributes.isRegularFile()) {
        look(file).ifPresent(stamp -> files.put(pathOf(file), new OutputFile(file, stamp)));
      } else if (attributes.isSymbolicLink()) {
        look(file).ifPresent(stamp -> addLink(file, stamp));
      }
      return FileVisitResult.CONTINUE;
    }

    /** The job may delete or replace a file between its listing and its visit. */
    @Override
    public FileVisitResult visitFileFailed(Path file, IOException failure) {
      if (!(failure instanceof NoSuchFileException
          || failure instanceof NotDirectoryException
          || failure instanceof NotLinkException)) {
        unreadable.put(pathOf(file), Failures.reasonOf(failure));
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult postVisitDirectory(Path folder, @Nullable IOException failure) {
      return failure == null ? FileVisitResult.CONTINUE : visitFileFailed(folder, failure);
    }

    private Optional<Stamp> look(Path path) {
      Path relative = root.relativize(path);
      if (!FileNames.path(FileNames.name(relative)).equals(relative)) {
        // Two different invalid names can decode to the same text, so the bytes are shown.
        unreadable.put(
            output + "/" + root.toUri().relativize(path.toUri()).getRawPath(),
            "its name is not UTF-8");
        return Optional.empty();
      }
      try {
        return Stamp.of(path);
      } catch (IOException e) {
        visitFileFailed(path, e);
        return Optional.empty();
      }
    }

    private String pathOf(Path file) {
      return file.equals(root) ? output : output + "/" + FileNames.name(root.relativize(file));
    }

    private void addLink(Path link, Stamp stamp) {
      Path written;
      try {
        written = Files.readSymbolicLink(link);
      } catch (IOException e) {
        visitFileFailed(link, e);
        return;
      }
      Path folder = requireNonNull(link.getParent());
      Path target = folder.resolve(written).normalize();
      if (written.isAbsolute() && target.startsWith(rootInJob)) {
        target = root.resolve(rootInJob.relativize(target)).normalize();
      }
      String described =
          "the link "
              + FileNames.name(rootInJob.resolve(root.relativize(link)))
              + " is not stored: ";
      if (link.equals(root) || !target.startsWith(root)) {
        warnings.add(described + "it points outside its output");
        return;
      }
      if (Files.notExists(target, LinkOption.NOFOLLOW_LINKS)) {
        warnings.add(described + "it points to nothing");
      }
      String relative = target.equals(folder) ? "." : FileNames.name(folder.relativize(target));
      links.put(pathOf(link), new OutputLink(relative, stamp));
    }
  }
}
