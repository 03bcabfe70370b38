package dev.taorun.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointNamesTest {
  @ParameterizedTest
  @ValueSource(strings = {"a.pth", "a.pth.tar", "run/a.pt", "a.ckpt", "a.tlt", "a.hdf5"})
  void trainingResumesFrom(String name) {
    assertThat(CheckpointNames.isTrainingState(name)).isTrue();
    assertThat(CheckpointNames.isModelFile(name)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.etlt", "a.safetensors", "a.distcp", "a.onnx", "a.engine", "a.trt"})
  void exportsAndShardsAreModelFilesButNotTrainingState(String name) {
    assertThat(CheckpointNames.isTrainingState(name)).isFalse();
    assertThat(CheckpointNames.isModelFile(name)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.pt.partial", "a.pt/notes.txt", "script", "a.tar", "a.PT"})
  void onlyTheExactExtensionAtTheEndCounts(String name) {
    assertThat(CheckpointNames.isTrainingState(name)).isFalse();
    assertThat(CheckpointNames.isModelFile(name)).isFalse();
  }
}
