package dev.taorun.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.internal.transfer.SafeFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * The zip in which a workdir is kept for a rerun, and a large one is shipped. An entry's comment
 * marks it as executable, or as a symbolic link whose target is the entry's content.
 */
public final class WorkdirArchive {
  public static final String EXECUTABLE = "executable";
  public static final String LINK = "link";

  /** The name of the record, among a job's results, that holds a {@link Description}. */
  public static final String RECORD = "workdir.json";

  public static final int FORMAT_VERSION = 1;

  /**
   * What a job's results say of its workdir.
   *
   * @param digest the digest of the folder's content
   * @param archive the digest of the zip, which names it under the results root
   */
  public record Description(String digest, Optional<String> archive) {
    public byte[] encode() {
      return Records.encode(
          Fields.create()
              .put("format_version", FORMAT_VERSION)
              .put("sha256", digest)
              .putText("archive_sha256", archive));
    }

    public static Description decode(Fields fields) {
      return new Description(
          fields.text("sha256"),
          fields.findText("archive_sha256").filter(name -> name.matches("\\p{XDigit}{64}")));
    }
  }

  private WorkdirArchive() {}

  /** Unpacks an archive whose digest has been checked. */
  public static void unpack(Path archive, SafeFolder folder) throws IOException {
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      // Links come last, so that no file is written through one.
      for (ZipEntry entry :
          zip.stream()
              .sorted(comparing(candidate -> LINK.equals(candidate.getComment())))
              .toList()) {
        try (InputStream content = zip.getInputStream(entry)) {
          unpack(entry, content, folder);
        }
      }
    }
  }

  private static void unpack(ZipEntry entry, InputStream content, SafeFolder folder)
      throws IOException {
    if (entry.isDirectory()) {
      folder.createFolder(entry.getName());
    } else if (LINK.equals(entry.getComment())) {
      folder.link(entry.getName(), new String(content.readAllBytes(), UTF_8));
    } else {
      Path file = folder.prepare(entry.getName());
      Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING);
      if (EXECUTABLE.equals(entry.getComment())) {
        Set<PosixFilePermission> mode = new HashSet<>(Files.getPosixFilePermissions(file));
        mode.addAll(PosixFilePermissions.fromString("--x--x--x"));
        Files.setPosixFilePermissions(file, mode);
      }
    }
  }
}
