package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.transfer.SafeFolder;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/**
 * Extracts the regular files and the folders of a tar archive, which may be compressed with gzip.
 */
final class TarReader {
  private static final int BUFFER_BYTES = 128 << 10;

  private TarReader() {}

  static void extract(InputStream archive, SafeFolder folder) throws IOException {
    try (InputStream file = new BufferedInputStream(archive, BUFFER_BYTES);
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
