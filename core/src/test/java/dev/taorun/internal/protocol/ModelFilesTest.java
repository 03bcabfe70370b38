package dev.taorun.internal.protocol;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelFilesTest {
  private static ModelFiles listing(Map<String, String> links, String... paths) {
    return new ModelFiles(Stream.of(paths).collect(toMap(path -> path, path -> 1L)), links);
  }

  @ParameterizedTest
  @CsvSource({
    "TRAINING_STATE, epoch_9.pth epoch_10.pth, epoch_10.pth",
    "TRAINING_STATE, checkpoint_epoch_2.tlt log_train_20260101.txt, checkpoint_epoch_2.tlt",
    "TRAINING_STATE, model_2.pth model_2-EMA.pth student_2.pth teacher_2.pth best_3.pth, model_2.pth",
    "TRAINING_STATE, model_0900.pth model_final.pth, model_final.pth",
    "CHECKPOINT, model_best.pth model_1.pth, model_1.pth",
    "CHECKPOINT, model_best.pth, model_best.pth",
    "WEIGHTS, best_accuracy.pth best_accuracy_ema.pth model_9.pth, best_accuracy.pth",
    "WEIGHTS, model_2.pth student_1.pth student_2.pth student_ema_2.pth teacher_2.pth, student_2.pth",
    "WEIGHTS, model_1.pth model_2.pth model_2-EMA.pth bestiary_0.pth, model_2.pth",
    "TEACHER_WEIGHTS, model_2.pth student_2.pth teacher_1.pth teacher_2.pth, teacher_2.pth",
    "PRUNED, model_7.pth pruned_0.1.tlt, pruned_0.1.tlt",
    "ONNX, model.onnx model.engine, model.onnx",
    "ENGINE, model.onnx model.engine, model.engine"
  })
  void eachKindPicksItsFile(ModelKind kind, String names, String picked) {
    assertThat(listing(Map.of(), names.split(" ")).pick(kind)).contains(picked);
  }

  @Test
  void aLatestLinkOutranksAHigherNumberUnlessItsTargetIsGone() {
    Map<String, String> links = Map.of("train/net_latest.pth", "./steps/../model_3.pth");

    assertThat(listing(links, "train/model_3.pth", "train/top_7.pth").pick(ModelKind.CHECKPOINT))
        .contains("train/model_3.pth");
    assertThat(listing(links, "train/model_2.pth").pick(ModelKind.CHECKPOINT))
        .contains("train/model_2.pth");
  }

  @Test
  void aTrainingNeverContinuesFromWeightsAloneOrFromAnEmptyFile() {
    ModelFiles files = new ModelFiles(Map.of("model_best.pth", 9L, "model_1.pth", 0L), Map.of());

    assertThat(files.pick(ModelKind.TRAINING_STATE)).isEmpty();
  }

  @Test
  void aFolderThatLacksShardsIsPassedOverForTheNewestWholeOne() {
    ModelFiles files =
        listing(
            Map.of(),
            "20260101/checkpoints/epoch_1/policy/model_rank_0.pth",
            "20260101/checkpoints/epoch_1/policy/.rank_0_complete",
            "20260102/checkpoints/epoch_2/policy/model_rank_0.pth",
            "20260102/checkpoints/epoch_2/policy/.rank_0_complete",
            "20260102/checkpoints/epoch_3/policy/model_rank_0.pth",
            "20260102/safetensors/epoch_3/adapter.safetensors");

    assertThat(files.pick(ModelKind.TRAINING_FOLDER))
        .contains("20260102/checkpoints/epoch_2/policy");
  }

  @Test
  void aModelFolderIsTheOneMarkedBestElseTheNewest() {
    String[] paths = {"run/epoch_2/model.safetensors", "run/epoch_10/model.safetensors"};

    assertThat(
            listing(Map.of("best/safetensors", "../run/epoch_2"), paths)
                .pick(ModelKind.MODEL_FOLDER))
        .contains("run/epoch_2");
    assertThat(
            listing(Map.of("best/safetensors", "../run/step_40"), paths)
                .pick(ModelKind.MODEL_FOLDER))
        .contains("run/epoch_10");
  }

  @Test
  void anExportIsTakenFromWhereItsWeightsAre() {
    ModelFiles files = listing(Map.of(), "z.onnx", "a/z.onnx", "a/z_weights.bin", "z_notes.txt");

    assertThat(files.pick(ModelKind.ONNX)).contains("a/z.onnx");
    assertThat(files.hasCompanions("z.onnx")).isFalse();
  }
}
