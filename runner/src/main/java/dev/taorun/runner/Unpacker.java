package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.Tarballs;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.internal.transfer.SafeFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/**
 * Unpacks tar archives into the same layout as NVIDIA's runner does, because TAO's documentation
 * assumes that layout.
 */
final class Unpacker {

  private Unpacker() {}

  /**
   * Whether the file is an archive that has yet to be unpacked. A folder beside its archive is
   * renamed into place last, so a restarted runner that finds it knows that it is complete.
   */
  static boolean isDue(RankContext context, String place, RunnerPlan.Input input) {
    return Tarballs.folderOf(place)
        .filter(
            sibling ->
                input.unpacking() == RunnerPlan.Unpacking.IN_PLACE
                    || !Files.exists(context.pathOf(sibling)))
        .isPresent();
  }

  /**
   * Unpacks one downloaded file of the input if it is a tar archive, in the way that the input asks
   * for.
   */
  static void unpackIfArchive(
      RankContext context, Extractions extractions, String place, RunnerPlan.Input input)
      throws IOException {
    if (!isDue(context, place, input)) {
      return;
    }
    Path sibling = context.pathOf(Tarballs.folderOf(place).orElseThrow());
    if (input.unpacking() == RunnerPlan.Unpacking.IN_PLACE) {
      unpackInPlace(extractions.contentOf(place), sibling, input);
    } else {
      Files.move(withoutTop(extractions.contentOf(place), List.of(sibling)), sibling);
    }
  }

  /**
   * Unpacks into the archive's own folder. That folder holds other files too, so a restarted runner
   * cannot tell how far the unpacking got, and repeats it.
   */
  private static void unpackInPlace(Path extracted, Path sibling, RunnerPlan.Input input)
      throws IOException {
    Path folder = requireNonNull(sibling.getParent());
    // If the input is just x.tar, a top folder named x is dropped, as in the other way of
    // unpacking.
    List<Path> namesakes = input.folder() ? List.of(folder) : List.of(folder, sibling);
    Path content = withoutTop(extracted, namesakes);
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
}
