package dev.taorun.internal.tao;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.internal.protocol.ModelKind;
import dev.taorun.model.JobId;
import dev.taorun.model.Location;
import dev.taorun.model.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ParentResultsTest {
  private static final Location FOLDER = Location.parse("s3://bucket/results/parent");

  private final List<String> notices = new ArrayList<>();

  /** A path that starts with a dash is that of a file which the job has deleted. */
  private ParentResults holding(String... paths) {
    List<Result> results =
        Stream.of(paths)
            .map(
                marked -> {
                  String path = marked.replaceFirst("^-", "");
                  return Result.builder(path, FOLDER.resolve(path), 1)
                      .deleted(marked.startsWith("-"))
                      .build();
                })
            .toList();
    return new ParentResults(new JobId("parent"), results, Map.of(), notices::add);
  }

  @Test
  void deletedFilesAndThoseOfLaterRanksAreNeverPicked() {
    assertThat(holding("out/1.pth", "-out/2.pth", "rank-1/out/3.pth").find(ModelKind.WEIGHTS))
        .contains(new ParentResults.Model(FOLDER.resolve("out/1.pth"), Optional.empty()));
  }

  @Test
  void aModelWithExternalWeightsBringsItsFolder() {
    assertThat(holding("net.onnx", "net/net.onnx", "net/net.onnx.data").find(ModelKind.ONNX))
        .contains(new ParentResults.Model(FOLDER.resolve("net/"), Optional.of("net.onnx")));
  }

  @Test
  void takingTheNewestFolderForWantOfABestOneIsSaid() {
    assertThat(holding("out/1/a.safetensors", "out/2/a.safetensors").find(ModelKind.MODEL_FOLDER))
        .contains(new ParentResults.Model(FOLDER.resolve("out/2/"), Optional.empty()));
    assertThat(notices).singleElement().asString().contains("newest is taken: out/2");
  }

  @Test
  void aFolderWithShardsOnOtherRanksIsRefused() {
    ParentResults results = holding("out/1/rank_0.pth", "rank-1/out/1/rank_1.pth");

    assertThatThrownBy(() -> results.find(ModelKind.TRAINING_FOLDER))
        .hasMessageContainingAll("out/1 in shards", "taorun resume parent");
  }
}
