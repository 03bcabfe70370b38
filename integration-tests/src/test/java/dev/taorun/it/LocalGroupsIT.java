package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sweeps and pipelines on the local platform. */
class LocalGroupsIT {
  private static final String LOCAL = "platform: local\ngpu_count: 0\n";

  private User user;

  @BeforeEach
  void newUser(@TempDir Path home) {
    user = User.at(home);
  }

  @Test
  void theSweepExampleFindsABestTrialThatStandsForIt() {
    JsonNode sweep = user.taorun("run", Product.example("sweep.yaml"), "-o", "json").ok().json();
    String id = sweep.path("job_id").asText();

    assertThat(sweep.path("members")).hasSize(8);
    assertThat(sweep.at("/best/job_id").asText()).isEqualTo(id + "-6");
    assertThat(user.taorun("list", "-l", "taorun.dev/group=" + id, "-o", "json").ok().json())
        .hasSize(8);
    assertThat(user.taorun("logs", "tune").ok().err()).contains(id + "-6, the best trial");
    assertThat(
            user.taorun(
                    "run",
                    user.write(
                        "child.yaml",
                        LOCAL + "parent: " + id + "\ncommand: cat $TAORUN_PARENT_CHECKPOINT"))
                .ok()
                .out())
        .containsPattern("(1.9999\\d*|2(.0000\\d*)?) -");
    assertThat(user.taorun("resume", id).exits(2).err()).contains("Nothing of " + id + " is left");

    user.taorun("delete", id, "--results", "--yes").ok();
    assertThat(user.taorun("list", "-o", "json").ok().json()).hasSize(1);
  }

  @Tag("slow")
  @Test
  void thePipelineExampleRunsUnderADetachedDriver() {
    String id = user.packaged().submit(Product.example("pipeline.yaml"));

    user.taorun("wait", id).ok();
    assertThat(user.taorun("logs", id + "-report").ok().out())
        .contains("f(10) = 19", "y = 2 x + -1");
  }

  @Test
  void aResumeContinuesTheFailedStepWithTheSubmittedCodeAndNeedsItsSecretAgain() {
    user.write("code/word", "old");
    String file =
        user.write(
            "pipeline.yaml",
            LOCAL
                +
"""
workdir: code
outputs: [out/]
secrets: {MY_KEY: very-secret-value}
steps:
  first: {command: 'true'}
  flaky: {after: first, command: 'test -e out/half || { touch out/half; echo "KeyError: 1"; exit 3; }'}
  last: {after: flaky, command: 'echo "$(<word) ${#MY_KEY}" # very-secret-value'}
""");
    Run failed = user.taorun("run", file, "-o", "json").exits(1);
    String id = failed.json().path("job_id").asText();
    assertThat(failed.json().path("message").asText())
        .contains("Step flaky failed", "raised KeyError: 1");
    assertThat(failed.json().at("/members/2/message").asText())
        .isEqualTo("Skipped, since flaky did not complete");

    user.write("code/word", "new");
    assertThat(user.taorun("resume", id).exits(2).err())
        .contains("MY_KEY: is a secret of the group");
    user.packaged().with("MY_KEY", "very-secret-value").taorun("resume", id).ok();
    JsonNode end = user.taorun("wait", id, "-o", "json").ok().json();

    assertThat(end.path("members").findValuesAsText("job_id"))
        .containsExactly(id + "-first", id + "-flaky-r2", id + "-last");
    assertThat(user.taorun("logs", id + "-last").ok().out()).contains("old 17");
    assertThat(
            user.bash(
                    "cd .taorun; grep -rl very-secret-value history groups code platforms/local/.results")
                .exits(1)
                .out())
        .isEmpty();
  }

  @Test
  void aDryRunValidatesEveryStepAndEveryValue() {
    String file =
        user.write(
            "bad.yaml",
            LOCAL
                +
"""
command: 'true'
steps:
  train:
    sweep:
      metric: {name: loss, goal: min}
      parameters:
        num_nodes: [1, 2, 0]
  export:
    parent: train
    gpu_cuont: 1
""");

    assertThat(user.taorun("submit", file, "--dry-run").exits(2).err())
        .contains(
            "bad.yaml:9: steps.train.sweep.parameters.num_nodes: ",
            "bad.yaml:12: gpu_cuont: unknown key");
    assertThat(user.taorun("run", Product.example("pipeline.yaml"), "--dry-run").ok().out())
        .contains("# Step train", "# Step report");
    assertThat(user.home().resolve(".taorun")).doesNotExist();
  }

  @Test
  void aCancelStopsTheMembersAndTheDriver() {
    try (Child driver =
        user.start(
            "run",
            user.write(
                "slow.yaml",
                LOCAL
                    + "name: slow\nsteps: {a: {command: echo up; sleep 600}, b: {after: a, command: 'true'}}"))) {
      Patiently.until(() -> assertThat(driver.err()).contains("-a Running"));
      String id = user.status("slow").path("job_id").asText();

      user.taorun("cancel", id).ok();

      driver.finish().exits(1);
      assertThat(user.status(id).findValuesAsText("status"))
          .containsExactly("Canceled", "Canceled", "Canceled");
      assertThat(user.state(id + "-a")).isEqualTo("Canceled");
    }
  }
}
