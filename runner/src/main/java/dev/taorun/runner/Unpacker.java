package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.protocol.Tarballs;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.spi.IoErrors;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Unpacks tar archives as NVIDIA's runner does, since TAO's documents count on that layout. */
final class Unpacker {
  private static final int BUFFER_BYTES = 128 << 10;

  private Unpacker() {}

  /**
   * {@code x.tar.gz} fills its sibling {@code x}, less a sole top folder that is also called so.
   */
  static void unpackIfArchive(RankContext context, String place) throws IOException {
    Optional<String> folder = Tarballs.folderOf(place);
    // The folder gets its name last, so after a restart its presence means that it is whole.
    if (folder.isEmpty() || Files.exists(context.pathOf(folder.get()))) {
      return;
    }
    context
        .control()
        .say("fetched " + place.substring(place.lastIndexOf('/') + 1) + "; unpacking it");
    Path target = context.pathOf(folder.get());
    Path draft = Files.createDirectories(context.pathOf("runner/unpacking-" + UUID.randomUUID()));
    try {
      extract(context.pathOf(place), new SafeFolder(draft));
    } catch (IOException e) {
      throw new IOException("cannot unpack " + place + ": " + IoErrors.describe(e), e);
    }
    Path sameName = draft.resolve(target.getFileName());
    try (Stream<Path> top = Files.list(draft)) {
      Files.move(top.count() == 1 && Files.isDirectory(sameName) ? sameName : draft, target);
    }
  }

  private static void extract(Path archive, SafeFolder folder) throws IOException {
    try (InputStream file = new BufferedInputStream(Files.newInputStream(archive), BUFFER_BYTES);
        TarArchiveInputStream tar =
            new TarArchiveInputStream(
                isGzip(file) ? new GZIPInputStream(file, BUFFER_BYTES) : file, UTF_8.name())) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        String name = entry.getName();
        if (name.startsWith("/")) {
          throw new IOException("the name '" + name + "' leads out of its folder");
        }
        if (entry.isDirectory() && !name.matches("\\./*")) {
          folder.createFolder(name);
        } else if (!entry.isDirectory() && isRegular(entry)) {
          Files.copy(tar, folder.prepare(name), StandardCopyOption.REPLACE_EXISTING);
        }
      }
    }
  }

  private static boolean isRegular(TarArchiveEntry entry) {
    return !entry.isSymbolicLink()
        && !entry.isLink()
        && !entry.isCharacterDevice()
        && !entry.isBlockDevice()
        && !entry.isFIFO();
  }

  private static boolean isGzip(InputStream input) throws IOException {
    input.mark(2);
    int magic = input.read() | input.read() << 8;
    input.reset();
    return magic == GZIPInputStream.GZIP_MAGIC;
  }
}
