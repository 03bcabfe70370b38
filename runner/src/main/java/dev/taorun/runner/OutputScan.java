package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.internal.transfer.FileNames;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What one output holds at one moment. Links are never followed, so a loop cannot trap the scan and
 * a link cannot bring in other files.
 */
final class OutputScan extends SimpleFileVisitor<Path> {
  private final Path root;
  private final Path rootInJob;
  private final Map<String, OutputFile> files = new HashMap<>();
  private final Map<String, String> links = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();

  /** A regular file, and what its attributes were. */
  record OutputFile(Path path, Stamp stamp) {}

  private OutputScan(Path root, Path rootInJob) {
    this.root = root;
    this.rootInJob = rootInJob;
  }

  /** The job may know the root by another absolute path, which its absolute links then use. */
  static OutputScan of(Path root, Path rootInJob) throws IOException {
    OutputScan scan = new OutputScan(root, rootInJob);
    Files.walkFileTree(root, scan);
    return scan;
  }

  /** By their names within the output. An output that is itself a file has the empty name. */
  Map<String, OutputFile> files() {
    return files;
  }

  /** Relative targets, by the links' names. */
  Map<String, String> links() {
    return links;
  }

  List<String> warnings() {
    return warnings;
  }

  @Override
  public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
    String name = FileNames.name(root.relativize(file));
    if (attributes.isRegularFile()) {
      files.put(name, new OutputFile(file, Stamp.of(attributes)));
    } else if (attributes.isSymbolicLink()) {
      try {
        addLink(name, file);
      } catch (IOException e) {
        return visitFileFailed(file, e);
      }
    }
    return FileVisitResult.CONTINUE;
  }

  /** The job may delete a file between its listing and its visit. */
  @Override
  public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
    return failure instanceof NoSuchFileException
        ? FileVisitResult.CONTINUE
        : super.visitFileFailed(file, failure);
  }

  private void addLink(String name, Path link) throws IOException {
    Path folder = requireNonNull(link.getParent());
    Path written = Files.readSymbolicLink(link);
    Path target = folder.resolve(written).normalize();
    if (written.isAbsolute() && target.startsWith(rootInJob)) {
      target = root.resolve(rootInJob.relativize(target)).normalize();
    }
    String described =
        "the link " + FileNames.name(rootInJob.resolve(root.relativize(link))) + " is not stored: ";
    if (name.isEmpty() || !target.startsWith(root)) {
      warnings.add(described + "it points outside its output");
    } else if (!Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
      warnings.add(described + "it points to nothing");
    } else {
      links.put(name, target.equals(folder) ? "." : FileNames.name(folder.relativize(target)));
    }
  }
}
