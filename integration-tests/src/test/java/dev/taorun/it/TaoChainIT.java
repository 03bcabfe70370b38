package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.Taorun;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import dev.taorun.model.JobHooks;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Runs train, evaluate and export with an invented skill bank and a stand-in for TAO's entrypoint.
 */
class TaoChainIT extends WithBucket {
  private static final String ACTION =
      """
        %1$s:
          command: |
            cat >/tmp/birdnet <<'END'
      %2$s
            END
            python /tmp/birdnet %1$s -e {config_path}
          mode: config
          inputs: {%3$s}
          outputs: {results_dir: {type: folder}%4$s}
      """;

  private User withBank() throws IOException {
    String program =
        new String(getClass().getResourceAsStream("/tao_stand_in.py").readAllBytes(), UTF_8)
            .indent(6)
            .stripTrailing();
    String references = "bank/skills/models/birdnet/references/";
    user.write(
        "bank/versions.yaml",
        "images: {tao_toolkit: {pyt: '" + cluster.image(TestCluster.Image.TORCH) + "'}}");
    user.write(
        references + "skill_info.yaml",
        """
        network_arch: birdnet
        container_image: tao_toolkit.pyt
        gpu_spec_key: train.num_gpus
        spec_shorthand_keys: {num_epochs: train.num_epochs}
        spec_params:
          evaluate: {evaluate.checkpoint: parent_model}
          export: {export.checkpoint: parent_model, export.onnx_file: create_onnx_file}
        actions:
        """
            + ACTION.formatted(
                "train",
                program,
                "'dataset.sources[0].image_dir': {type: folder, selective: {annotation: 'dataset.sources[0].json_file', keys: [images]}}, 'dataset.sources[0].json_file': {type: file}",
                "")
            + ACTION.formatted("evaluate", program, "evaluate.checkpoint: {type: file}", "")
            + ACTION.formatted(
                "export",
                program,
                "export.checkpoint: {type: file}",
                ", export.onnx_file: {type: file}"));
    for (String action : List.of("train", "evaluate", "export")) {
      user.write(
          references + "spec_template_" + action + ".yaml",
          "results_dir: ''\ntrain: {num_gpus: 1, num_epochs: 1, lr: 1e-1}\n");
    }
    return user.with("TAO_SKILL_BANK_PATH", user.home().resolve("bank").toString());
  }

  /**
   * TAO rewrites its spec file in place, and sets {@code num_nodes} only if the key is already
   * there. The stand-in does the same, and the template lacks that key.
   */
  @Tag("slow")
  @Test
  void eachActionStartsFromTheOneBefore() throws IOException {
    User engineer = withBank();
    user.write("images/a", "1");
    Child.run(user.shell(List.of("tar", "-czf", "images.tar.gz", "images"))).ok();
    put(uri("images.tar.gz"), Files.readAllBytes(user.home().resolve("images.tar.gz")));
    put(uri("more/b"), "2");
    put(uri("more/unlisted"), "never fetched");
    String train =
        engineer.submit(
            user.write(
                "train.yaml",
                """
            action: birdnet/train
            num_nodes: 2
            labels: {sweep: a}
            spec:
              num_epochs: 25
              dataset:
                sources:
                  - {image_dir: "%s", json_file: "%s"}
                  - {image_dir: "%s", json_file: "%s"}
            """
                    .formatted(
                        uri("images.tar.gz"),
                        put(uri("a.json"), "{\"images\": [\"a\"]}"),
                        uri("more"),
                        put(uri("b.json"), "{\"images\": [\"b\"]}"))));
    String evaluate = user.write("evaluate.yaml", "action: birdnet/evaluate\nparent: " + train);
    assertThat(engineer.taorun("submit", evaluate).exits(2).err()).contains("not Complete");

    JsonNode trained = engineer.taorun("wait", train, "-o", "json").ok().json();
    String export =
        engineer.submit(user.write("export.yaml", "action: birdnet/export\nparent: " + train));
    JsonNode evaluated = engineer.taorun("run", evaluate, "-o", "json").ok().json();
    engineer.taorun("wait", export).ok();

    assertThat(trained.path("message").asText()).doesNotContain("Warning");
    assertThat(trained.path("progress").toString())
        .isEqualTo("{\"epoch\":24,\"max_epoch\":24,\"eta_seconds\":null}");
    assertThat(trained.path("metrics").toString())
        .contains("\"broken\":null", "\"val_mAP\":0.5", "\"world\":2.0");
    try (Taorun taorun = Taorun.builder().environment(engineer.environment()).build()) {
      assertThat(taorun.metrics(new JobId(train)))
          .hasSize(25)
          .allSatisfy(
              epoch -> assertThat(epoch.metrics()).containsEntry("val_mAP", epoch.epoch() / 48.0));
    }
    assertThat(evaluated.at("/metrics/weight").asDouble()).isBetween(2.99, 3.01);
    assertThat(download(export).resolve("export_onnx_file.onnx")).hasContent("3.00");
    assertThat(engineer.taorun("logs", train).ok().out()).contains("inputs are ready: 4 files");
    assertThat(get(result(train, ".taorun/spec.yaml"))).contains("num_nodes: 2", "lr: 1.0e-1");
    assertThat(engineer.elsewhere().taorun("list", "-l", "sweep=a").ok().out())
        .contains("val_mAP", "epoch 24/24");
    assertThat(engineer.taorun("submit", evaluate, "--set", "parent=" + export).exits(2).err())
        .contains("stored no file for evaluate.checkpoint");
  }

  @Test
  void hooksFireOnceEachFromEpochLinesInTheLog() throws Exception {
    List<String> events = new CopyOnWriteArrayList<>();
    JobHooks hooks =
        new JobHooks() {
          @Override
          public void onStart(JobStatus status) {
            events.add("start");
            throw new IllegalStateException("a faulty hook");
          }

          @Override
          public void onEpochMilestone(JobStatus status, int epoch) {
            events.add("epoch " + epoch);
          }

          @Override
          public void onComplete(JobStatus status) {
            events.add("complete");
          }
        };

    try (Taorun taorun =
        Taorun.builder().environment(user.environment()).notices(notice -> {}).build()) {
      JobId id =
          taorun.submit(
              JobSpec.builder()
                  .image(base)
                  .gpuCount(0)
                  .command("echo Epoch 12/35; sleep 8; echo Epoch 35/35")
                  .build());
      taorun.watch(id, hooks).get();
    }

    assertThat(events).containsExactly("start", "epoch 10", "epoch 20", "epoch 30", "complete");
  }
}
