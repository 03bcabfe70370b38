package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.internal.protocol.ActionPlan;
import dev.taorun.internal.protocol.OutputRules;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnpackerTest {
  @TempDir Path scratch;

  private void unpack(String... names) throws IOException {
    unpack("set.tar", RunnerPlan.Unpacking.BESIDE, false, names);
  }

  /** A name that ends in {@code @} is a link to the root. */
  private void unpack(String place, RunnerPlan.Unpacking how, boolean inFolder, String... names)
      throws IOException {
    Files.createDirectories(scratch.resolve(place).getParent());
    try (TarArchiveOutputStream tar =
        new TarArchiveOutputStream(Files.newOutputStream(scratch.resolve(place)))) {
      for (String name : names) {
        TarArchiveEntry entry =
            name.endsWith("@")
                ? new TarArchiveEntry(name, TarConstants.LF_SYMLINK)
                : new TarArchiveEntry(name, true);
        entry.setLinkName(name.endsWith("@") ? "/" : "");
        tar.putArchiveEntry(entry);
        tar.closeArchiveEntry();
      }
    }
    RunnerPlan plan =
        new RunnerPlan(
            "RANK",
            Optional.empty(),
            Duration.ZERO,
            Optional.empty(),
            List.of(),
            List.of(),
            OutputRules.UNTOLD,
            Optional.empty(),
            List.of(),
            Optional.empty(),
            List.of(),
            false,
            ActionPlan.NONE,
            Optional.empty(),
            OptionalInt.empty());
    RankContext context =
        new RankContext(
            plan, 0, scratch, new Stores(List.of(), Map.of(), notice -> {}), new Control(scratch));
    try (Extractions extractions = new Extractions(context)) {
      Unpacker.unpackIfArchive(
          context,
          extractions,
          place,
          new RunnerPlan.Input(
              "/data",
              place,
              Location.parse("file:///set"),
              inFolder,
              false,
              how,
              Optional.empty()));
    }
  }

  @Test
  void archivesThatAreUnpackedInPlaceShareTheirFolder() throws IOException {
    unpack("data/images.tar", RunnerPlan.Unpacking.IN_PLACE, true, "scene/a");
    unpack("data/depth.tar", RunnerPlan.Unpacking.IN_PLACE, true, "data/scene/b");
    unpack("data/masks.tar", RunnerPlan.Unpacking.IN_PLACE, true, "masks/c");

    assertThat(scratch.resolve("data/scene").toFile().list()).containsExactlyInAnyOrder("a", "b");
    assertThat(scratch.resolve("data/masks/c")).exists();
  }

  @Test
  void anArchiveThatIsTheWholeInputLosesItsTopFolderInPlaceToo() throws IOException {
    unpack("data/set.tar", RunnerPlan.Unpacking.IN_PLACE, false, "set/a");

    assertThat(scratch.resolve("data/a")).exists();
  }

  @Test
  void aSoleTopFolderOfTheSameNameIsStrippedAndLinksAreSkipped() throws IOException {
    unpack("./", "./set/a", "./set/link@");

    assertThat(scratch.resolve("set").toFile().list()).containsExactly("a");
  }

  @Test
  void nothingRemainsOfThisOrAnEarlierRunnersUnpacking() throws IOException {
    Files.createDirectories(scratch.resolve("runner/unpacking/before-a-restart/scene"));

    unpack("set/a");

    assertThat(scratch.resolve("runner")).isEmptyDirectory();
  }

  @Test
  void anyOtherLayoutIsKept() throws IOException {
    unpack("set/a", "b");

    assertThat(scratch.resolve("set").toFile().list()).containsExactlyInAnyOrder("set", "b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"../escaped", "a/../../escaped", "/escaped"})
  void anEscapingNameIsFatal(String name) {
    assertThatThrownBy(() -> unpack(name)).hasMessageContaining("leads out of its folder");

    assertThat(scratch.resolve("set")).doesNotExist();
  }
}
