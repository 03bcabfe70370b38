package dev.taorun.internal.transfer;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * A folder that is filled from untrusted names. Neither a name nor a link can make it write outside
 * the folder.
 */
public final class SafeFolder {
  private final Path root;
  private final Set<Path> checked = ConcurrentHashMap.newKeySet();

  public SafeFolder(Path root) {
    this.root = root.toAbsolutePath();
  }

  public static boolean isSafe(String name) {
    return name.indexOf('\0') < 0 && !segments(name).contains("..") && !segments(name).isEmpty();
  }

  /** The name without its empty and "." segments, which a disk ignores. */
  public static String plainName(String name) {
    String enclosed = "/" + name + "/";
    return enclosed.contains("//") || enclosed.contains("/./")
        ? String.join("/", segments(name))
        : name;
  }

  /** Whether a link with this name and relative target points inside the folder. */
  public static boolean staysInside(String name, String target) {
    if (!isSafe(name) || target.isEmpty() || target.startsWith("/") || target.indexOf('\0') >= 0) {
      return false;
    }
    // Only leading ".." steps are allowed. In "a/..", "a" could be another link, and the step up
    // would then start from that link's target.
    List<String> steps = segments(target);
    int up = (int) steps.stream().takeWhile(".."::equals).count();
    return up < segments(name).size() && !steps.subList(up, steps.size()).contains("..");
  }

  /** Returns the path for a file of this name, after creating its parent folders. */
  public Path prepare(String name) throws IOException {
    if (!isSafe(name)) {
      throw new IOException("the name '" + name + "' leads out of its folder");
    }
    Path file = root.resolve(FileNames.path(plainName(name)));
    makeFolder(requireNonNull(file.getParent()));
    return file;
  }

  public void createFolder(String name) throws IOException {
    makeFolder(prepare(name));
  }

  /**
   * Creates a link, replacing any file or link of that name. Callers must create links after all
   * files.
   */
  public void link(String name, String target) throws IOException {
    Path link = prepare(name);
    Files.deleteIfExists(link);
    Files.createSymbolicLink(link, FileNames.path(target));
  }

  /**
   * Gives execute permission to everyone who may read the file. It does nothing on a file system
   * without POSIX permissions.
   */
  public void makeExecutable(String name) throws IOException {
    PosixFileAttributeView view =
        Files.getFileAttributeView(prepare(name), PosixFileAttributeView.class);
    if (view != null) {
      String mode = PosixFilePermissions.toString(view.readAttributes().permissions());
      view.setPermissions(PosixFilePermissions.fromString(mode.replaceAll("r(.)-", "r$1x")));
    }
  }

  private void makeFolder(Path folder) throws IOException {
    if (checked.contains(folder)) {
      return;
    }
    if (folder.equals(root)) {
      // The folder itself is the user's choice, and may be a link.
      if (!Files.isDirectory(root)) {
        Files.createDirectories(root);
      }
    } else {
      makeFolder(requireNonNull(folder.getParent()));
      try {
        Files.createDirectory(folder);
      } catch (FileAlreadyExistsException e) {
        if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
          throw new IOException(
              FileNames.name(folder) + " is a link or a file, where a folder is needed", e);
        }
      }
    }
    checked.add(folder);
  }

  private static List<String> segments(String name) {
    return Stream.of(name.split("/"))
        .filter(segment -> !segment.isEmpty() && !segment.equals("."))
        .toList();
  }
}
