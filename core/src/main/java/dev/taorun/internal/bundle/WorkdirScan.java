package dev.taorun.internal.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.taorun.internal.transfer.FileNames;
import dev.taorun.internal.transfer.SafeFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** One walk through a workdir, which finds what to ship and what the job will miss. */
final class WorkdirScan {
  private static final String LFS_POINTER = "version https://git-lfs.github.com/spec/";
  private static final int MAX_LFS_POINTER_BYTES = 1024;

  private final Path root;
  private final List<Path> dataPaths;
  private final Map<String, String> environment;
  private final Omissions omissions = new Omissions();
  private final List<Workdir.Entry> files = new ArrayList<>();
  private final List<String> bareFolders = new ArrayList<>();
  private final List<Path> links = new ArrayList<>();
  private final Set<Path> shipped = new HashSet<>();

  /** {@code root} is a real path, and {@code dataPaths} are relative to it. */
  WorkdirScan(Path root, List<String> dataPaths, Map<String, String> environment) {
    this.root = root;
    this.dataPaths = dataPaths.stream().map(path -> root.resolve(FileNames.path(path))).toList();
    this.environment = environment;
  }

  Workdir run(Consumer<String> notices) throws IOException {
    addFolder(GitView.of(root, environment, omissions));
    Map<String, String> targets = new TreeMap<>();
    for (Path link : links) {
      targets.put(nameOf(link), targetInCopy(link));
    }
    omissions.report(notices);
    return new Workdir(root, files, targets, bareFolders);
  }

  private void addFolder(GitView view) throws IOException {
    int filesBefore = files.size();
    shipped.add(view.folder());
    for (Path child : view.children()) {
      add(child, view);
    }
    if (files.size() == filesBefore && !view.folder().equals(root)) {
      bareFolders.add(nameOf(view.folder()));
    }
  }

  private void add(Path child, GitView parent) throws IOException {
    if (!hasUtf8Name(child)) {
      omissions.add(Omissions.Kind.NOT_UTF_8, nameOf(child));
      return;
    }
    BasicFileAttributes kind;
    try {
      kind = Files.readAttributes(child, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    } catch (NoSuchFileException trackedButDeleted) {
      return;
    }
    if (kind.isDirectory()) {
      addFolder(viewOf(child, parent));
    } else if (kind.isRegularFile()) {
      addFile(child, kind.size());
    } else if (kind.isSymbolicLink()) {
      addLink(child);
    }
  }

  /** A link such as {@code data -> /mnt/data} gives way to an input or output in its place. */
  private void addLink(Path link) {
    if (dataPaths.stream().noneMatch(data -> data.startsWith(link))) {
      links.add(link);
      shipped.add(link);
    } else if (!dataPaths.contains(link)) {
      omissions.add(Omissions.Kind.LINK_IN_THE_WAY, nameOf(link));
    }
  }

  /** Decoding turns any other name into one that no file has. */
  private static boolean hasUtf8Name(Path path) {
    String name = FileNames.name(path);
    return name.indexOf('\uFFFD') < 0
        || Files.exists(FileNames.path(name), LinkOption.NOFOLLOW_LINKS);
  }

  private GitView viewOf(Path folder, GitView parent) throws IOException {
    if (GitView.isRepository(folder)) {
      return GitView.of(folder, environment, omissions);
    }
    if (parent.isSubmodule(folder)) {
      omissions.add(Omissions.Kind.EMPTY_SUBMODULE, nameOf(folder));
    }
    return parent.enter(folder);
  }

  private void addFile(Path file, long size) throws IOException {
    files.add(new Workdir.Entry(nameOf(file), size, isExecutable(file)));
    shipped.add(file);
    if (size < MAX_LFS_POINTER_BYTES
        && new String(Files.readAllBytes(file), UTF_8).startsWith(LFS_POINTER)) {
      omissions.add(Omissions.Kind.LFS_POINTER, nameOf(file));
    }
  }

  /** Goes by the owner's bit, as git does, because a home folder may be mounted with noexec. */
  private static boolean isExecutable(Path file) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    return view == null
        ? Files.isExecutable(file)
        : view.readAttributes().permissions().contains(PosixFilePermission.OWNER_EXECUTE);
  }

  /**
   * A link that reaches a shipped file by way of something outside the copy, such as an absolute
   * path, gets the direct way. Any other link keeps its target, which may exist where the job runs.
   */
  private String targetInCopy(Path link) throws IOException {
    Path written = Files.readSymbolicLink(link);
    String target = FileNames.name(written);
    if (!Files.exists(link)) {
      return target;
    }
    Path folder = requireNonNull(link.getParent());
    Path real = link.toRealPath();
    if (shipped.contains(real) || dataPaths.stream().anyMatch(real::startsWith)) {
      boolean isDirect =
          SafeFolder.staysInside(nameOf(link), target)
              && shipped.contains(folder.resolve(written).normalize());
      String direct = real.equals(folder) ? "." : FileNames.name(folder.relativize(real));
      return isDirect ? target : direct;
    }
    omissions.add(
        real.startsWith(root) ? Omissions.Kind.LINK_TO_IGNORED : Omissions.Kind.LINK_OUT,
        nameOf(link) + " -> " + target);
    return target;
  }

  private String nameOf(Path path) {
    return FileNames.name(root.relativize(path));
  }
}
