package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Api;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.Server;
import dev.taorun.it.harness.WithServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests what a resume needs from the earlier job, and where that is kept. */
class ResumeIT extends WithServer {
  private static final String WORKDIR_NOTICE = "The workdir has changed since job ";

  @Tag("slow")
  @Test
  void guessedSecretsComeBackAndAreNeitherShownNorUploaded() throws IOException {
    user = user.with("DECLARED", "declared-value");
    String id =
        user.submit(
            job(
                """
                outputs: [/results/]
                secret_env: [DECLARED]
                env_vars: {METRIC_KEY: val_loss}
                spec: {encryption_key: nvidia_tlt}
                command: |
                  [ "$METRIC_KEY" = val_loss ] && grep -q 'nvidia_tl[t]' {config_path} && echo ok >>/results/runs
                """));
    user.taorun("wait", id).ok();
    Path kept = user.home().resolve(".taorun/history/" + id + ".secrets");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(kept)))
        .isEqualTo("rw-------");
    assertThat(kept).content().contains("val_loss", "nvidia_tlt").doesNotContain("declared-value");

    Run plan = user.taorun("resume", id, "--dry-run").ok();
    String resumed = user.taorun("resume", id).ok().out().strip();
    user.taorun("wait", resumed).ok();

    assertThat(download(resumed).resolve("results/runs")).hasContent("ok\nok");
    StringBuilder visible =
        new StringBuilder(plan.out())
            .append(plan.err())
            .append(user.history())
            .append(kubectl("get", "jobs,configmaps", "-o", "yaml").ok().out());
    sizes(result(resumed, "")).keySet().forEach(key -> visible.append(get(result(resumed, key))));
    assertThat(visible)
        .contains("METRIC_KEY")
        .doesNotContain("val_loss", "nvidia_tlt", "declared-value");
    assertThat(user.elsewhere().taorun("resume", resumed).exits(2).err())
        .contains("METRIC_KEY is not set");
  }

  @Tag("slow")
  @Test
  void aResumeTakesANewCommandAndSaysWhenTheWorkdirHasChanged() {
    user.write("code/train.sh", "echo first >/results/note");
    String id = user.submit(job("outputs: [/results/]\nworkdir: code\ncommand: bash train.sh"));
    user.taorun("wait", id).ok();

    // Neither a file's time nor a file that is not shipped is a change.
    user.write("code/train.sh", "echo first >/results/note");
    user.write("code/.git/index", "new");
    assertThat(user.taorun("resume", id, "--dry-run").ok().err()).doesNotContain(WORKDIR_NOTICE);

    user.write("code/train.sh", "echo \"$1, after $(cat /results/note)\"");
    assertThat(user.elsewhere().taorun("resume", id, "--dry-run").ok().err())
        .contains(WORKDIR_NOTICE + id);
    Run resume = user.taorun("resume", id, "--", "bash", "train.sh", "second run").ok();
    assertThat(resume.err()).containsOnlyOnce(WORKDIR_NOTICE + id);
    user.taorun("wait", resume.out().strip()).ok();
    assertThat(user.taorun("logs", resume.out().strip()).ok().commandLines())
        .containsExactly("second run, after first");
  }

  @Test
  void aServerKeepsNoGuessOfItsCallersAndTakesItAgainAsAPlainVariable() {
    try (Server server = Server.inThisJvm(operator().with("METRIC_KEY", "the-operators"))) {
      Api ada = server.as("ada");
      String variables = ownKeys() + "env_vars: {METRIC_KEY: val_loss}\n";
      String job =
          ada.submit(body(variables + "outputs: [/results/]\ncommand: echo 1 >/results/n"));
      ada.awaitState(job, "Complete");
      Child.run("grep", "-r", "val_loss", user.home().resolve(".taorun").toString()).exits(1);

      assertThat(ada.post(job + "/resume", ownKeys()).is(403).body()).contains("METRIC_KEY");
      String resumed =
          ada.post(job + "/resume", variables + "command: echo $METRIC_KEY $(cat /results/n)")
              .is(201)
              .json()
              .path("job_id")
              .asText();
      assertThat(ada.get("/v1/jobs/" + resumed + "/logs?follow=true").is(200).body().lines())
          .contains("val_loss 1");
    }
  }
}
