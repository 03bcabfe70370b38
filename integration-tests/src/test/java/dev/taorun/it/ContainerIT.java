package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ContainerIT extends OnCluster {
  private static final String HOSTILE =
      "ab$$cd $(TAG) $$(TAG) ${TAG} 'one' \"two\" \\n `id` @file\n  图像 é # no comment $";

  /**
   * Kubernetes would turn {@code $$} into {@code $} and expand {@code $(TAG)} unless taorun escapes
   * them. The command is given from a shell whose locale is ASCII.
   */
  @Test
  void argumentsAndValuesArriveByteForByte() {
    Run run =
        user.packaged()
            .with("LANG", "C")
            .taorun(
                "run",
                "--image",
                base,
                "--gpus",
                "0",
                "-e",
                "TAG=x",
                "-e",
                "PLAIN=" + HOSTILE,
                "-e",
                "MY_TOKEN=!" + HOSTILE.replace(" ", "_"),
                "--",
                "bash",
                "-c",
                "printf '%s|' \"$1\" \"$PLAIN\" \"$MY_TOKEN\" # the end",
                "-",
                HOSTILE)
            .ok();

    assertThat(run.out())
        .isEqualTo(HOSTILE + "|" + HOSTILE + "|!" + HOSTILE.replace(" ", "_") + "|\n");
  }

  /** Linux cannot start a program that has an argument of more than 128 KiB. */
  @Test
  void aCommandOverTheArgumentLimitRuns() {
    String file =
        job(
            "command: |\n  text="
                + "x".repeat(140 * 1024)
                + "\n  echo ${#text} $$ | sed 's/ [0-9]*$/ pid/'\n");

    assertThat(user.taorun("run", file).ok().lines()).containsExactly("143360 pid");
  }

  /**
   * A container gets 64 MiB of {@code /dev/shm} by default, which is too little for PyTorch's data
   * loaders.
   */
  @Test
  void sharedMemoryHoldsMoreThan64Megabytes() {
    assertThat(
            user.taorun(
                    "run",
                    job(
                        "command: head -c 100000000 /dev/zero >/dev/shm/batch && wc -c </dev/shm/batch"))
                .ok()
                .lines())
        .containsExactly("100000000");
  }

  @Test
  void theClusterAcceptsEveryKey() {
    String id =
        user.submit(
            job(
                """
            command: df -k /dev/shm
            cpu: 100m
            memory: 128Mi
            disk: 1Gi
            shm_size: 96Mi
            labels: {team: vision}
            image_pull_secret: ngc-pull-secret
            node_selector: {kubernetes.io/os: linux}
            """));

    user.taorun("wait", id).ok();
    assertThat(user.taorun("logs", id).ok().out()).contains("98304");
    assertThat(
            kubectl("get", "pod", "-l", "team=vision", "-o", "json")
                .json()
                .at("/items/0/spec/containers/0/resources/limits")
                .toString())
        .isEqualTo("{\"cpu\":\"100m\",\"ephemeral-storage\":\"1Gi\",\"memory\":\"128Mi\"}");
  }

  @Test
  void aTimeoutEndsTheJobAndSaysSo() {
    Run run =
        user.taorun(
                "run",
                job("timeout: 2s\ncommand: trap 'echo saved; exit 0' TERM; sleep 600 & wait"))
            .exits(1);

    assertThat(run.out()).contains("saved");
    assertThat(run.err()).contains("Error: Rank 0 exited with code 124", "timeout of 2s");
  }

  @Test
  void noCredentialIsInTheJobADryRunOrTheHistory() {
    User owner =
        user.with(
            Map.of(
                "NGC_KEY", "value-of-ngc", "HF_TOKEN", "value-of-hf", "WANDB", "value-of-wandb"));
    String file =
        job(
            """
            command: echo $NGC_KEY $HF_TOKEN $WANDB $GIVEN $DB_PASSWORD value-of-hf
            secret_env: [WANDB]
            secrets: {GIVEN: value-of-given}
            env_vars: {DB_PASSWORD: value-of-password}
            """);

    Run dryRun = owner.taorun("submit", file, "--dry-run").ok();
    String id = owner.submit(file);
    owner.taorun("wait", id).ok();

    assertThat(owner.taorun("logs", id).out())
        .isEqualTo(
            "value-of-ngc value-of-hf value-of-wandb value-of-given value-of-password value-of-hf\n");
    String encoded = Base64.getEncoder().encodeToString("value-of-".getBytes(UTF_8));
    assertThat(
            List.of(
                dryRun.out(),
                kubectl("get", "jobs,pods,configmaps", "-o", "yaml").ok().out(),
                owner.history()))
        .allSatisfy(
            text ->
                assertThat(text)
                    .contains("DB_PASSWORD")
                    .doesNotContain("value-of-", encoded, cluster.environment().get("SECRET_KEY")));
  }
}
