package dev.taorun.internal.bundle;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The part of a local folder that is shipped with a job, which is everything that git would not
 * ignore. Symbolic links are shipped as links, and never followed. Paths are relative, use slashes,
 * and are sorted.
 *
 * @param links each link's target, by its path
 * @param bareFolders folders that hold no shipped file of their own
 */
public record Workdir(
    Path root, List<Entry> files, Map<String, String> links, List<String> bareFolders) {
  /** A regular file. */
  public record Entry(String path, long size, boolean executable) {}

  public static Workdir scan(Path folder) {
    try {
      Path root = folder.toRealPath();
      Workdir found = new Workdir(root, new ArrayList<>(), new TreeMap<>(), new ArrayList<>());
      found.add(root, IgnoreRules.above(root));
      return found;
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  public long size() {
    return files.stream().mapToLong(Entry::size).sum();
  }

  /**
   * Computes the SHA-256 of everything that is shipped. It ignores modification times, so it is the
   * same on every machine.
   */
  public String digest() {
    StringBuilder listing = new StringBuilder();
    try {
      for (Entry file : files) {
        String content = Digests.sha256(root.resolve(FileNames.path(file.path())));
        listing.append(item(file.executable() ? "program" : "file", file.path(), content));
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
    links.forEach((path, target) -> listing.append(item("link", path, target)));
    bareFolders.forEach(path -> listing.append(item("folder", path, "")));
    return Digests.sha256(listing.toString());
  }

  /**
   * Fields are separated by NUL, which no name can hold, so different workdirs never give the same
   * listing.
   */
  private static String item(String kind, String path, String content) {
    return String.join("\0", kind, path, content, "");
  }

  public byte[] read(Entry file) {
    try {
      return Files.readAllBytes(root.resolve(FileNames.path(file.path())));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private void add(Path folder, IgnoreRules inherited) throws IOException {
    IgnoreRules rules = inherited.within(folder);
    int filesBefore = files.size();
    List<Path> children;
    try (Stream<Path> listing = Files.list(folder)) {
      children = listing.filter(child -> !child.endsWith(".git")).sorted().toList();
    }
    for (Path child : children) {
      BasicFileAttributes kind =
          Files.readAttributes(child, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (rules.ignores(child, kind.isDirectory())) {
        continue;
      }
      String path = FileNames.name(root.relativize(child));
      if (kind.isDirectory()) {
        add(child, rules);
      } else if (kind.isSymbolicLink()) {
        links.put(path, FileNames.name(Files.readSymbolicLink(child)));
      } else if (kind.isRegularFile()) {
        files.add(new Entry(path, kind.size(), Files.isExecutable(child)));
      }
    }
    if (files.size() == filesBefore && !folder.equals(root)) {
      bareFolders.add(FileNames.name(root.relativize(folder)));
    }
  }

  private static InvalidInputException unreadable(IOException cause) {
    return new InvalidInputException(
        "workdir",
        "cannot read " + IoErrors.describe(cause) + "; fix that, or list it in .gitignore");
  }
}
