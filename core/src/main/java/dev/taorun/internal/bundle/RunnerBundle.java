package dev.taorun.internal.bundle;

import static java.util.Objects.requireNonNull;

import dev.taorun.TaorunException;
import dev.taorun.internal.loader.PluginLoader;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;

/**
 * An archive of the runner's jars. Each top-level entry is either one element of the class path (a
 * jar or a class folder) or the folder that holds the plugins. The archive's digest is cached in a
 * note file, so that later submits need to pack it only for a store that lacks it.
 */
public final class RunnerBundle implements Archive {
  private static final Pattern NOTE = Pattern.compile("(\\p{XDigit}{64}) (\\d{1,12})\n");

  private final Map<String, Path> entries;
  private final Path note;
  private final String sha256;
  private final long size;

  private RunnerBundle(Map<String, Path> entries, Path note, String sha256, long size) {
    this.entries = entries;
    this.note = note;
    this.sha256 = sha256;
    this.size = size;
  }

  /**
   * Packs the archive, unless the folder {@code notes} already has its digest. The notes are safe
   * to lose.
   */
  public static Archive of(List<Path> classPath, List<PluginLoader> plugins, Path notes) {
    try {
      Map<String, Path> entries = entriesOf(classPath, plugins);
      Path note = notes.resolve(fingerprintOf(entries));
      Matcher noted =
          NOTE.matcher(
              Files.isReadable(note) ? Files.readString(note, StandardCharsets.ISO_8859_1) : "");
      if (noted.matches()) {
        return new RunnerBundle(entries, note, noted.group(1), Long.parseLong(noted.group(2)));
      }
      return packAndNote(entries, note);
    } catch (IOException e) {
      throw PackedArchive.failure(e);
    }
  }

  @Override
  public String sha256() {
    return sha256;
  }

  @Override
  public void store(Stores stores, Location root) {
    if (PackedArchive.isStored(stores, root, sha256, size)) {
      return;
    }
    try (PackedArchive packed = packAndNote(entries, note)) {
      if (!packed.sha256().equals(sha256)) {
        throw new TaorunException(
            "The runner's jars are not as they were when the job was planned; submit again.");
      }
      packed.store(stores, root);
    }
  }

  @Override
  public void close() {}

  private static Map<String, Path> entriesOf(List<Path> classPath, List<PluginLoader> plugins)
      throws IOException {
    Map<String, Path> entries = new LinkedHashMap<>();
    for (int i = 0; i < classPath.size(); i++) {
      Path element = classPath.get(i);
      try (Stream<Path> files = Files.walk(element, FileVisitOption.FOLLOW_LINKS)) {
        for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
          entries.put(
              file.equals(element)
                  ? i + "-" + file.getFileName()
                  : i + "/" + FileNames.name(element.relativize(file)),
              file);
        }
      }
    }
    for (int i = 0; i < plugins.size(); i++) {
      for (Path jar : plugins.get(i).jars()) {
        entries.put(RunnerProgram.BUNDLED_PLUGINS + "/" + i + "/" + jar.getFileName(), jar);
      }
    }
    return entries;
  }

  /**
   * Computes the name of the note. It hashes the jars' content, because reproducible jars all have
   * the same timestamp. It includes the Java version, because another Java may zip differently.
   * Core's own jar is among the entries, so a change to this code is covered too.
   */
  private static String fingerprintOf(Map<String, Path> entries) throws IOException {
    StringBuilder facts = new StringBuilder(Runtime.version().toString());
    for (Map.Entry<String, Path> entry : entries.entrySet()) {
      byte[] content = Files.readAllBytes(entry.getValue());
      facts.append("\n" + entry.getKey() + " " + content.length + " " + crcOf(content));
    }
    return Digests.sha256(facts.toString());
  }

  private static long crcOf(byte[] content) {
    CRC32 checksum = new CRC32();
    checksum.update(content);
    return checksum.getValue();
  }

  private static PackedArchive packAndNote(Map<String, Path> entries, Path note) {
    PackedArchive packed =
        PackedArchive.of(
            Deflater.NO_COMPRESSION,
            zip -> {
              for (Map.Entry<String, Path> entry : entries.entrySet()) {
                byte[] content = Files.readAllBytes(entry.getValue());
                // A runner unpacks a STORED entry several times as fast as one that is deflated at
                // level 0.
                ZipEntry stored = PackedArchive.entry(entry.getKey(), "");
                stored.setMethod(ZipEntry.STORED);
                stored.setSize(content.length);
                stored.setCrc(crcOf(content));
                zip.putNextEntry(stored);
                zip.write(content);
              }
            });
    try {
      Files.createDirectories(requireNonNull(note.getParent()));
      // A half-written note lacks its final newline, and is therefore ignored.
      Files.writeString(note, packed.sha256() + " " + packed.size() + "\n");
    } catch (IOException e) {
      // Without a note, the next submit packs it again.
      return packed;
    }
    return packed;
  }
}
