package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.internal.protocol.ActionPlan;
import dev.taorun.internal.protocol.OutputRules;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.StoredOutput;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ActionRestartTest {
  @TempDir Path scratch;

  private Path write(String name) throws IOException {
    Path file = scratch.resolve("root/results/" + name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "content");
  }

  /** Prepares a restart of a job whose output /results contains the input /results/start. */
  private Path prepare() throws IOException {
    ActionPlan.Folder results = new ActionPlan.Folder("/results", "root/results");
    RunnerPlan plan =
        new RunnerPlan(
            "RANK",
            Optional.empty(),
            Duration.ZERO,
            Optional.empty(),
            List.of(
                new RunnerPlan.Input(
                    "/results/start",
                    "root/results/start",
                    Location.parse("file:///start"),
                    true,
                    true,
                    RunnerPlan.Unpacking.NONE,
                    Optional.empty())),
            List.of(
                new RunnerPlan.Upload(
                    results.path(),
                    results.place(),
                    new StoredOutput("results", Optional.empty()),
                    true)),
            OutputRules.UNTOLD,
            Optional.empty(),
            List.of(),
            Optional.empty(),
            List.of(),
            false,
            new ActionPlan(
                Optional.of(new ActionPlan.CheckpointSearch(List.of(results), false)),
                List.of("root/results/net.onnx")),
            Optional.empty(),
            OptionalInt.empty());
    new ActionRestart(
            new RankContext(
                RunnerPlan.decode(plan.encode()),
                0,
                scratch,
                new Stores(List.of(), Map.of(), notice -> {}),
                new Control(scratch)))
        .prepare();
    return scratch.resolve(ActionPlan.FOUND_CHECKPOINT);
  }

  @Test
  void theCheckpointIsNamedAsTheJobKnowsItAndAnAbsoluteLinkIsFollowed() throws IOException {
    Path newest = write("train/\"a\" 1.pth");
    write("train/top_2.pth");
    Files.createSymbolicLink(
        newest.resolveSibling("net_latest.pth"), Path.of("/results/train/\"a\" 1.pth"));

    assertThat(prepare()).hasContent("\"/results/train/\\\"a\\\" 1.pth\"");
  }

  @Test
  void neitherAnInputNorTheLastAttemptsChoiceCounts() throws IOException {
    Path own = write("epoch_1.pth");
    write("start/epoch_9.pth");
    assertThat(prepare()).hasContent("\"/results/epoch_1.pth\"");

    Files.delete(own);

    assertThat(prepare()).doesNotExist();
  }

  @Test
  void aRestoredProductMakesWayForTheNewOne() throws IOException {
    Path product = write("net.onnx");
    Path other = write("labels.txt");

    prepare();

    assertThat(product).doesNotExist();
    assertThat(other).exists();
  }
}
