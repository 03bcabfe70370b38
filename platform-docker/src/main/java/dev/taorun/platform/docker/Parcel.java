package dev.taorun.platform.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/**
 * A tar stream for {@code docker cp}, which reaches a far daemon as it does a near one. Paths are
 * absolute ones in the container.
 */
final class Parcel {
  /** The rank may run as any user. On the daemon's machine, only root can reach a volume. */
  private static final int OPEN = 0777;

  /**
   * The time of all that is sent, by which a file that the job has not written is left where it is.
   */
  private static final FileTime SENT = FileTime.from(Instant.parse("2000-01-01T00:00:00Z"));

  private static final int READABLE = 0644;
  private static final int EXECUTABLE = 0755;

  private final TarArchiveOutputStream tar;
  private final Set<String> folders = new HashSet<>(Set.of("", "/taorun"));

  /** Fills a parcel. */
  interface Packer {
    void pack(Parcel parcel) throws IOException;
  }

  /**
   * Takes one file of a parcel that came back, by its path below what was asked for. That is empty
   * if a file was asked for.
   */
  interface Receiver {
    void take(String path, InputStream content) throws IOException;
  }

  private Parcel(OutputStream output) {
    tar = new TarArchiveOutputStream(new BufferedOutputStream(output, 1 << 16), UTF_8.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
    tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
  }

  static void send(Docker docker, String container, Packer packer) {
    docker.run(
        List.of("cp", "-", container + ":/"),
        command -> {
          Parcel parcel = new Parcel(command.getOutputStream());
          packer.pack(parcel);
          parcel.tar.close();
        });
  }

  /** Reads the plain files that were written at a path, also from a container that has stopped. */
  static void receive(Docker docker, String container, String path, Receiver receiver) {
    docker.run(
        List.of("cp", container + ":" + path, "-"),
        command -> {
          TarArchiveInputStream tar =
              new TarArchiveInputStream(command.getInputStream(), UTF_8.name());
          for (TarArchiveEntry entry = tar.getNextEntry();
              entry != null;
              entry = tar.getNextEntry()) {
            if (entry.isFile()
                && !entry.isSymbolicLink()
                && !entry.isLink()
                && !entry.getLastModifiedTime().equals(SENT)) {
              receiver.take(entry.getName().replaceFirst("^[^/]*/?", ""), tar);
            }
          }
          command.getInputStream().transferTo(OutputStream.nullOutputStream());
        });
  }

  void folder(String path) throws IOException {
    if (folders.add(path)) {
      put(path + "/", OPEN, 0, InputStream.nullInputStream());
    }
  }

  void file(String path, byte[] content, boolean executable) throws IOException {
    put(
        path,
        executable ? EXECUTABLE : READABLE,
        content.length,
        new ByteArrayInputStream(content));
  }

  /** An empty file that anyone may write. */
  void blank(String path) throws IOException {
    put(path, 0666, 0, InputStream.nullInputStream());
  }

  /**
   * Adds a file or a folder of this machine, if it exists. A link to a file counts as that file.
   */
  void tree(String path, Path source) throws IOException {
    if (!Files.exists(source)) {
      return;
    }
    Path real = source.toRealPath();
    try (Stream<Path> files = Files.walk(real)) {
      for (Path file : (Iterable<Path>) files.filter(Files::isRegularFile)::iterator) {
        try (InputStream content = Files.newInputStream(file)) {
          put(
              file.equals(real) ? path : path + "/" + real.relativize(file),
              READABLE,
              Files.size(file),
              content);
        }
      }
    }
  }

  private void put(String path, int mode, long size, InputStream content) throws IOException {
    folder(path.replaceFirst("/[^/]+/?$", ""));
    TarArchiveEntry entry = new TarArchiveEntry(path.substring(1));
    entry.setMode(mode);
    entry.setLastModifiedTime(SENT);
    entry.setSize(size);
    tar.putArchiveEntry(entry);
    content.transferTo(tar);
    tar.closeArchiveEntry();
  }
}
