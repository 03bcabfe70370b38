package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.WithBucket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Metrics from the files that frameworks write, through the real runner. */
class MetricsIT extends WithBucket {
  private static final String TRAIN =
      """
      import lightning, torch
      from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger
      from torch.utils.tensorboard import SummaryWriter

      class Model(lightning.LightningModule):
          def __init__(self):
              super().__init__()
              self.layer = torch.nn.Linear(4, 1)
          def training_step(self, batch, _):
              loss = self.layer(batch).pow(2).mean()
              self.log("train_loss", loss)
              return loss
          def validation_step(self, batch, _):
              self.log("val_loss", self.layer(batch).pow(2).mean())
          def configure_optimizers(self):
              return torch.optim.SGD(self.parameters(), lr=0.05)

      data = torch.utils.data.DataLoader(torch.randn(40, 4), batch_size=4)
      loggers = {"events": TensorBoardLogger("/results/events"), "table": CSVLogger("/results/table")}
      lightning.Trainer(max_epochs=3, log_every_n_steps=1, logger=[loggers[name] for name in LOGGERS], enable_checkpointing=False,
                        enable_progress_bar=False).fit(Model(), data, data)
      with SummaryWriter("/results/plain") as writer:
          writer.add_hparams({"lr": 0.1}, {}, run_name=".")
          for step in range(20):
              writer.add_scalar("plain/simple", 1 / (step + 3), step)
              writer.add_scalar("plain/tensor", 1 / (step + 7), step, new_style=True)
              writer.add_scalar("plain/double", 1 / (step + 9), step, new_style=True, double_precision=True)
              writer.add_histogram("weights", torch.randn(100), step)
              writer.add_text("note", "text", step)
      """;

  /** Prints what TensorBoard's own reader finds, as lines of a name, a step and a value. */
  private static final String ORACLE =
      """
      from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer
      from tensorboard.util.tensor_util import make_ndarray
      runs = EventMultiplexer(tensor_size_guidance={"scalars": 0}).AddRunsFromDirectory("/results").Reload()
      for run, tags in runs.PluginRunToTagToContent("scalars").items():
          for tag in set(tags) - {"epoch", "hp_metric"}:
              for event in runs.Tensors(run, tag):
                  print("scalar", tag, event.step, make_ndarray(event.tensor_proto).item())
      """;

  private String local(String script) {
    return user.submit(
        job(
            "platform: local\nkeep_logs: true\nsync_interval: 1s\nresults_root: file://"
                + user.home().resolve("store")),
        "--",
        script);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"'events', 'table'", "'table', 'events'"})
  void lightningAndPlainPyTorchGiveWhatTensorBoardReads(String loggers) {
    // Where the CSV comes first, the runner must make do with it: the events are moved out of its
    // sight.
    boolean csvOnly = loggers.startsWith("'table'");
    user.write(
        "code/train.py",
        TRAIN
            .replace("LOGGERS", "[" + loggers + "]")
            .replace(csvOnly ? "/results/events" : "\0", "/tmp/seen/events"));
    user.write("code/oracle.py", ORACLE.replace("\"/results\"", "\"/tmp/seen\""));
    String id =
        user.submit(
            job(
                "image: "
                    + cluster.image(TestCluster.Image.TORCH)
                    + "\nworkdir: code\noutputs: [/results/]\nsync_interval: 1s\nlauncher: none"),
            "--",
            "python train.py && mkdir -p /tmp/seen && cp -r /results /tmp/seen/ && python oracle.py");
    user.taorun("wait", id).ok();

    List<String> expected =
        user.taorun("logs", id).ok().lines().stream()
            .filter(line -> line.startsWith("scalar "))
            .map(line -> line.split(" "))
            .map(words -> words[1] + " " + words[2] + " " + Double.valueOf(words[3]))
            .toList();
    List<String> found = new ArrayList<>();
    JsonNode rows = user.taorun("metrics", id, "-o", "json").ok().json();
    rows.forEach(
        row ->
            row.path("metrics")
                .properties()
                .forEach(
                    metric ->
                        found.add(
                            metric.getKey()
                                + " "
                                + row.path("step")
                                + " "
                                + metric.getValue().asDouble())));
    assertThat(expected).hasSize(30 + 3 + 3 * 20);
    assertThat(found).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(rows)
        .filteredOn(row -> row.path("metrics").has("val_loss"))
        .extracting(row -> row.path("epoch").asText())
        .containsExactly("0", "1", "2");
    assertThat(user.taorun("list").ok().lines().get(0))
        .contains("train_loss", "val_loss", "plain/simple");
  }

  @Tag("slow")
  @Test
  void realTensorBoardIsStartedByExecAndAnswersThroughForward() {
    user.write("code/train.py", TRAIN.replace("LOGGERS", "['events']"));
    String id =
        user.submit(
            job(
                "image: "
                    + cluster.image(TestCluster.Image.TORCH)
                    + "\nworkdir: code\noutputs: [/results/]\nlauncher: none"),
            "--",
            "python train.py; echo trained; sleep 600");
    user.awaitLog(id, "trained");

    try (Child board =
            user.start("exec", id, "--", "tensorboard", "--logdir", "/results", "--port", "6006");
        Child forward = user.start("forward", id, "0:6006")) {
      Patiently.until(() -> assertThat(board.err() + board.out()).contains("TensorBoard", "6006"));
      Patiently.until(
          () ->
              assertThat(
                      user.bash("curl -sf " + forward.out().strip() + "/data/plugin/scalars/tags")
                          .ok()
                          .out())
                  .contains("train_loss", "plain/simple"));
      assertThat(user.bash("curl -sf " + forward.out().strip()).ok().out())
          .containsIgnoringCase("<title>TensorBoard");
    }
  }

  @Test
  void reportedLinesReachTheStatusWhileTheJobRunsAndSeveralJobsPlotTogether() {
    String first =
        local(
            """
        echo '{"step": 1, "loss": 0.9, "=cmd()": 1, "note": "text"}' >>$TAORUN_METRICS
        until [ -e $HOME/seen ]; do sleep 0.1; done
        printf 'oops\\n{"step": 2, "epoch": 0, "loss": 0.4}\\n{"step": 3, "loss": NaN}' >>$TAORUN_METRICS""");
    String second = local("echo '{\"epoch\": 5, \"loss\": 0.0000123}' >>$TAORUN_METRICS");
    Patiently.until(
        () -> assertThat(user.status(first).at("/metrics/loss").asDouble()).isEqualTo(0.9));
    user.write("seen", "");
    user.taorun("wait", first, second).ok();

    assertThat(user.taorun("metrics", first, second, "-o", "csv").ok().lines())
        .containsExactly(
            "job_id,step,epoch,'=cmd(),loss",
            first + ",1,,1.0,0.9",
            first + ",2,0,,0.4",
            first + ",3,,,NaN",
            second + ",,5,,1.23E-5");
    assertThat(user.taorun("metrics", second, "-o", "json").ok().json())
        .hasToString(
            "[{\"job_id\":\""
                + second
                + "\",\"step\":null,\"epoch\":5,\"metrics\":{\"loss\":1.23E-5}}]");
    assertThat(user.taorun("metrics", first, second, "--metric", "loss").ok().out())
        .contains(
            "* " + first + "  NaN at step 3; first not finite",
            "o " + second + "  0.0000123 in epoch 5")
        .doesNotContain("cmd");
    assertThat(user.taorun("metrics", first, "--metric", "los").exits(2).err())
        .contains("These were: =cmd(), loss");
    assertThat(user.taorun("logs", first).ok().out())
        .contains("line 2 of $TAORUN_METRICS is not a JSON object");
  }

  @Tag("slow")
  @Test
  void aMillionPointsFitThePodsRunnerAndKeepTheirSpike() {
    String id =
        user.submit(
            job("keep_logs: true"),
            "--",
            "for ((i = 1; i <= 1000000; i++)); do echo \"{\\\"step\\\": $i, \\\"loss\\\": $((i == 654321 ? 5000 : i % 7))}\"; done >>$TAORUN_METRICS");
    user.taorun("wait", id).ok();

    assertThat(user.taorun("metrics", id).ok().out()).contains("5000 |", "at step 1000000");
    assertThat(user.bash("taorun metrics " + id + " -o csv | wc -l").ok().out().strip())
        .isEqualTo("1000001");
  }
}
