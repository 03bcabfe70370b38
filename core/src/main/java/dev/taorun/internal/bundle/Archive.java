package dev.taorun.internal.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.TaorunException;
import dev.taorun.internal.plugin.PluginLoader;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.internal.protocol.WorkdirArchive;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.FileContent;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.IoErrors;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * A zip in a temporary file. The same content always gives the same bytes, and so the same digest.
 */
public record Archive(Path file, String sha256) implements AutoCloseable {
  private static final LocalDateTime FIXED_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  private interface Filler {
    void fill(ZipOutputStream zip) throws IOException;
  }

  public static Archive of(Workdir workdir) {
    return write(
        Deflater.BEST_SPEED,
        zip -> {
          for (Workdir.Entry file : workdir.files()) {
            zip.putNextEntry(
                entry(file.path(), file.executable() ? WorkdirArchive.EXECUTABLE : ""));
            Files.copy(workdir.root().resolve(FileNames.path(file.path())), zip);
          }
          for (String folder : workdir.bareFolders()) {
            zip.putNextEntry(entry(folder + "/", ""));
          }
          for (Map.Entry<String, String> link : workdir.links().entrySet()) {
            zip.putNextEntry(entry(link.getKey(), WorkdirArchive.LINK));
            zip.write(link.getValue().getBytes(UTF_8));
          }
        });
  }

  /**
   * Each top-level entry is one element of a class path, a jar or a folder of classes, or holds the
   * plugins' folders.
   */
  public static Archive ofClassPath(List<Path> elements, List<PluginLoader> plugins) {
    return write(
        Deflater.NO_COMPRESSION,
        zip -> {
          for (int i = 0; i < elements.size(); i++) {
            Path element = elements.get(i);
            try (Stream<Path> files = Files.walk(element, FileVisitOption.FOLLOW_LINKS)) {
              for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                zip.putNextEntry(
                    entry(
                        file.equals(element)
                            ? i + "-" + file.getFileName()
                            : i + "/" + FileNames.name(element.relativize(file)),
                        ""));
                Files.copy(file, zip);
              }
            }
          }
          for (int i = 0; i < plugins.size(); i++) {
            for (Path jar : plugins.get(i).jars()) {
              zip.putNextEntry(
                  entry(RunnerProgram.BUNDLED_PLUGINS + "/" + i + "/" + jar.getFileName(), ""));
              Files.copy(jar, zip);
            }
          }
        });
  }

  /** Stores it under the results root, unless an earlier job did. */
  public void store(Stores stores, Location root) {
    Location blob = ResultsLayout.blob(root, sha256);
    try (FileChannel content = FileChannel.open(file)) {
      long size = content.size();
      if (stores.of(blob).stat(blob).filter(stored -> stored.size() == size).isEmpty()) {
        stores.of(blob).write(blob, new FileContent(content, 0, size));
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    file.toFile().delete();
  }

  private static Archive write(int level, Filler filler) {
    try {
      Path file = Files.createTempFile("taorun-", ".zip");
      try {
        try (ZipOutputStream zip =
            new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file), 1 << 16))) {
          zip.setLevel(level);
          filler.fill(zip);
        }
        return new Archive(file, Digests.sha256(file));
      } catch (IOException e) {
        Files.delete(file);
        throw e;
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static ZipEntry entry(String name, String comment) {
    ZipEntry entry = new ZipEntry(name);
    entry.setTimeLocal(FIXED_TIME);
    entry.setComment(comment);
    return entry;
  }

  private static TaorunException failure(IOException cause) {
    return new TaorunException("Cannot pack the job's files: " + IoErrors.describe(cause), cause);
  }
}
