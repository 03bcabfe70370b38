package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Chromium;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Server;
import dev.taorun.it.harness.Tab;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.Window;
import dev.taorun.it.harness.WithServer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Sweeps and pipelines on the cluster. */
class GroupsIT extends WithServer {
  private static final String REPORT =
      "echo \"{\\\"epoch\\\": 0, \\\"loss\\\": $LOSS}\" >>$TAORUN_METRICS";

  private static String sweepOver(String losses, String thenRun) {
    return "command: |\n  %s\n  %s\nsweep: {parallel: 2, metric: {name: loss, goal: min}, parameters: {env_vars.LOSS: [%s]}}\n"
        .formatted(REPORT, thenRun, losses);
  }

  @Test
  void aFullQuotaMakesATrialWaitAndAnotherMachineCanCancelTheSweep() {
    quota("{count/jobs.batch: 1}");
    try (Child driver = user.start("run", job("name: full\n" + sweepOver("1, 2", "sleep 600")))) {
      Patiently.until(
          () ->
              assertThat(driver.err())
                  .contains("Waits to be submitted", "exceeded quota", " Running"));
      String id = user.status("full").path("job_id").asText();
      kubectl("delete", "quota", "quota").ok();
      Patiently.until(() -> assertThat(jobNames()).containsExactly(id + "-1", id + "-2"));

      User colleague = user.elsewhere();
      assertThat(colleague.taorun("list", "-o", "json").ok().json().findValuesAsText("job_id"))
          .contains(id);
      colleague.taorun("cancel", id).ok();

      driver.finish().exits(1);
      Patiently.until(() -> assertThat(objects()).isEmpty());
    }
  }

  @Tag("slow")
  @Test
  void aServerDrivesASweepAcrossItsRestartAndShowsItOnThePage() {
    String sweep;
    try (Server first = new Server(operator())) {
      String body =
          body(
              ownKeys()
                  + sweepOver(
                      "0.5, 0.25, 0.75",
                      "until [ -e /tmp/go -o $LOSS = 0.75 ]; do sleep 0.2; done"));
      sweep = first.as("ada").with("Idempotency-Key", namespace).submit(body);
      assertThat(first.as("ada").with("Idempotency-Key", namespace).submit(body)).isEqualTo(sweep);
      first.as("bob").get(sweep).is(404);
      Patiently.until(
          () ->
              assertThat(
                      first.as("ada").get(sweep).json().path("members").findValuesAsText("status"))
                  .containsExactly("Running", "Running"));
      first.process().kill();
    }
    String id = idOf(sweep);
    inContainer(id + "-1", "touch /tmp/go");
    inContainer(id + "-2", "touch /tmp/go");

    try (Server second = Server.inThisJvm(operator());
        Chromium chromium = new Chromium();
        Window window = chromium.windowOn(second.url())) {
      second.as("ada").awaitState(sweep, "Complete");
      Patiently.until(
          () -> assertThat(jobNames()).containsExactly(id + "-1", id + "-2", id + "-3"));
      assertThat(
              second
                  .as("ada")
                  .get(sweep)
                  .is(200)
                  .json()
                  .at("/best/parameters/env_vars.LOSS")
                  .asDouble())
          .isEqualTo(0.25);
      assertThat(user.bash("grep -rlF -- \"$SECRET_KEY\" .taorun").exits(1).out()).isEmpty();

      Tab tab = window.signIn();
      tab.press(id);
      Tab.shows(tab.section("Trials"), id + "-2 best", "env_vars.LOSS", "0.75");
      Tab.shows(tab.chart("loss"), id + "-1: 0.5", id + "-2: 0.25");
      tab.screenshot("sweep");
    }
  }

  @Test
  @Tag("slow")
  void aRealSweepOutlivesItsDriverAndHandsOnItsBestCheckpoint() {
    String file =
        job(
"""
name: tuned
image: %s
workdir: %s
outputs: [/results/]
sync_interval: 1s
steps:
  train:
    command: python tuned.py train
    sweep:
      method: random
      trials: 12
      parallel: 4
      seed: 3
      metric: {name: loss, goal: min}
      early_stop: {min_epochs: 2}
      parameters: {env_vars.LR: {log_uniform: [1e-3, 0.3]}}
  evaluate: {parent: train, command: python tuned.py evaluate}
  export: {parent: train, command: python tuned.py export}
"""
                .formatted(
                    cluster.image(TestCluster.Image.TORCH),
                    Product.PROJECT.resolve("integration-tests/src/test/resources/training")));
    try (Child driver = user.start("run", file)) {
      Patiently.until(() -> assertThat(driver.err()).contains("-train-6 Pending"));
      driver.kill();
    }
    String id = user.status("tuned").path("job_id").asText();
    user.awaitMessage(id, "It has no driver");

    User other = user.elsewhere().packaged();
    other.taorun("resume", id).ok();
    JsonNode end = other.taorun("wait", id, "-o", "json").ok().json();

    List<String> members = end.path("members").findValuesAsText("job_id");
    assertThat(members).hasSize(14);
    assertThat(end.path("members").findValuesAsText("message"))
        .anyMatch(message -> message.startsWith("Stopped early"));
    List<String> podsCreated =
        kubectl(
                "get",
                "events",
                "--field-selector",
                "reason=SuccessfulCreate",
                "-o",
                "jsonpath={range .items[*]}{.involvedObject.name}{'\\n'}{end}")
            .ok()
            .lines();
    assertThat(podsCreated).containsExactlyInAnyOrderElementsOf(members);
    String evaluated =
        other.taorun("logs", id + "-evaluate").ok().commandLines().stream()
            .filter(line -> line.startsWith("loss "))
            .findFirst()
            .orElseThrow();
    assertThat(Float.parseFloat(evaluated.substring(5)))
        .isEqualTo(end.at("/best/metrics/loss").floatValue());
    assertThat(sizes(result(id + "-export", "results/scripted.pt"))).hasSize(1);
  }
}
