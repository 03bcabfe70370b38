package dev.taorun.internal.bundle;

import static java.util.Comparator.comparing;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.protocol.JobPath;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Output;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The part of a local folder that is shipped with a job, which is what the user's git sees.
 * Symbolic links are shipped as links, and never followed. Paths are relative, use slashes, and are
 * sorted.
 *
 * @param links each link's target, by its path
 * @param bareFolders folders that hold no shipped file of their own
 */
public record Workdir(
    Path root, List<Entry> files, Map<String, String> links, List<String> bareFolders) {
  /** A regular file. */
  public record Entry(String path, long size, boolean executable) {}

  /** Finds the job's workdir, if it has one, and gives notices of what the job will miss. */
  public static Optional<Workdir> scan(JobSpec job, Settings settings) {
    if (job.workdir().isEmpty()) {
      return Optional.empty();
    }
    List<String> dataPaths =
        Stream.concat(job.inputs().keySet().stream(), job.outputs().stream().map(Output::path))
            .filter(path -> !path.startsWith("/"))
            .map(path -> new JobPath(path).relative())
            .toList();
    try {
      Path root = job.workdir().get().toRealPath();
      if (keptUnder(settings.home()).equals(job.workdir().get().getParent())) {
        return Optional.of(whole(root));
      }
      return Optional.of(
          new WorkdirScan(root, dataPaths, settings.environment()).run(settings.notices()));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** The folder in which the workdirs of earlier jobs are kept. */
  public static Path keptUnder(Path home) {
    return home.resolve("code").normalize();
  }

  /** Takes every entry of a kept workdir, from which git's rules have left out enough already. */
  private static Workdir whole(Path root) throws IOException {
    List<Entry> files = new ArrayList<>();
    Map<String, String> links = new TreeMap<>();
    Set<String> bareFolders = new TreeSet<>();
    try (Stream<Path> tree = Files.walk(root)) {
      for (Path entry : tree.skip(1).toList()) {
        String path = FileNames.name(root.relativize(entry));
        if (Files.isSymbolicLink(entry)) {
          links.put(path, FileNames.name(Files.readSymbolicLink(entry)));
        } else if (Files.isDirectory(entry)) {
          bareFolders.add(path);
        } else {
          files.add(new Entry(path, Files.size(entry), Files.isExecutable(entry)));
        }
      }
    }
    files.sort(comparing(Entry::path));
    files.forEach(file -> OutputPaths.upFrom(file.path()).forEach(bareFolders::remove));
    return new Workdir(root, files, links, List.copyOf(bareFolders));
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

  private static InvalidInputException unreadable(IOException cause) {
    return new InvalidInputException(
        "workdir",
        "cannot read " + IoErrors.describe(cause) + "; fix that, or list it in .gitignore");
  }
}
