package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.Tarballs;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.spi.IoErrors;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/**
 * Unpacks tar archives into the same layout as NVIDIA's runner does, because TAO's documentation
 * assumes that layout.
 */
final class Unpacker {
  private static final int BUFFER_BYTES = 128 << 10;

  private Unpacker() {}

  /**
   * Unpacks one downloaded file of the input if it is a tar archive, in the way that the input asks
   * for.
   */
  static void unpackIfArchive(RankContext context, String place, RunnerPlan.Input input)
      throws IOException {
    Optional<Path> sibling = Tarballs.folderOf(place).map(context::pathOf);
    if (sibling.isEmpty()) {
      return;
    }
    if (input.unpacking() == RunnerPlan.Unpacking.IN_PLACE) {
      unpackInPlace(context, place, sibling.get(), input);
    } else if (!Files.exists(sibling.get())) {
      // The folder is renamed into place last, so a restarted runner that finds it knows that it is
      // complete.
      Files.move(withoutTop(unpack(context, place), List.of(sibling.get())), sibling.get());
    }
  }

  /**
   * Unpacks into the archive's own folder. That folder holds other files too, so a restarted runner
   * cannot tell how far the unpacking got, and repeats it.
   */
  private static void unpackInPlace(
      RankContext context, String place, Path sibling, RunnerPlan.Input input) throws IOException {
    Path folder = requireNonNull(sibling.getParent());
    // If the input is just x.tar, a top folder named x is dropped, as in the other way of
    // unpacking.
    List<Path> namesakes = input.folder() ? List.of(folder) : List.of(folder, sibling);
    Path content = withoutTop(unpack(context, place), namesakes);
    SafeFolder target = new SafeFolder(folder);
    List<Path> entries;
    try (Stream<Path> walk = Files.walk(content)) {
      entries = walk.skip(1).toList();
    }
    for (Path entry : entries) {
      String name = FileNames.name(content.relativize(entry));
      if (Files.isDirectory(entry)) {
        target.createFolder(name);
      } else {
        Files.move(entry, target.prepare(name), StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  /** Returns a new folder that holds the archive's content. */
  private static Path unpack(RankContext context, String place) throws IOException {
    context.say(
        Activity.FETCHED.opening()
            + place.substring(place.lastIndexOf('/') + 1)
            + "; unpacking it");
    Path draft = Files.createDirectories(context.pathOf("runner/unpacking-" + UUID.randomUUID()));
    try {
      extract(context.pathOf(place), new SafeFolder(draft));
    } catch (IOException e) {
      throw new IOException("cannot unpack " + place + ": " + IoErrors.describe(e), e);
    }
    return draft;
  }

  /**
   * Returns the content's only top folder if it has the same name as one of the namesakes, and the
   * content itself otherwise.
   */
  private static Path withoutTop(Path content, List<Path> namesakes) throws IOException {
    try (Stream<Path> top = Files.list(content)) {
      boolean sole = top.count() == 1;
      return namesakes.stream()
          .map(namesake -> content.resolve(namesake.getFileName()))
          .filter(folder -> sole && Files.isDirectory(folder))
          .findFirst()
          .orElse(content);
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
