package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Guest;
import dev.taorun.it.harness.Installed;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.WithBucket;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.Platform;
import dev.taorun.testkit.PlatformContract;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real Docker daemon. */
@Execution(value = ExecutionMode.SAME_THREAD, reason = "a daemon has no namespaces")
class DockerIT extends WithBucket {
  @BeforeEach
  void useDocker() {
    assumeScriptCluster();
    base = Guest.image(base);
    user =
        Guest.DOCKER
            .admit(user, "env")
            .with("TAORUN_RUNNER_IMAGE", Guest.image(cluster.image(TestCluster.Image.JRE)));
  }

  @AfterEach
  void emptyDaemon() {
    if (user != null && user.environment().containsKey("DOCKER_HOST")) {
      user.bash(
          "docker ps -aq | xargs -r docker rm -f; docker volume prune -f; docker network prune -f");
    }
  }

  private String docker(String arguments) {
    return user.bash("docker " + arguments).ok().out();
  }

  @Nested
  class Contract extends PlatformContract {
    @Override
    protected Platform plugin() {
      return Installed.plugin(Platform.class, "docker");
    }

    @Override
    protected Map<String, String> environment() {
      return user.environment();
    }

    @Override
    protected JobSpec.Builder job() {
      return JobSpec.builder().image(base);
    }

    @Override
    protected Optional<String> resultsRoot() {
      return Optional.of("file://" + home.resolve("results"));
    }
  }

  @Test
  void filesTravelToAFarDaemonAndBackAndNothingStays() {
    user = Guest.DOCKER.admit(user, "ssh-env");
    String rows = user.write("my data/a,\"é.csv", "rows");
    String id =
        user.submit(
            job(
                """
        num_nodes: 2
        shm_size: 128Mi
        sync_interval: 1s
        secrets: {TOKEN: hush-hush-1234}
        inputs: {'/data, "x"/': 'file://%s/', /b.csv: '%s'}
        outputs: [/results/]
        options: {docker: {user: '4321'}}
        command: |
          echo $(cat /data*/* /b.csv) ${#TOKEN} $(id -u) $(df -m /dev/shm | awk 'END {print $2}') >/results/model.pth
          echo '{"step": 1, "loss": 0.5}' >>$TAORUN_METRICS
          echo waiting; until [ -e /results/go ]; do sleep 0.2; done
        """
                    .formatted(Path.of(rows).getParent(), put(uri("b.csv"), "more"))));
    Patiently.until(
        () -> assertThat(user.status(id).at("/metrics/loss").asDouble()).isEqualTo(0.5));

    assertThat(docker("inspect " + id + "-0 " + id + "-0-runner"))
        .doesNotContain("hush-hush-1234", "test-secret-key");
    for (String rank : List.of("0", "1")) {
      assertThat(
              user.packaged()
                  .taorun(
                      "exec",
                      id,
                      "--rank",
                      rank,
                      "--",
                      "bash",
                      "-c",
                      "echo $TAORUN_RANK; touch /results/go")
                  .ok()
                  .lines())
          .containsExactly(rank);
    }
    user.taorun("wait", id).ok();

    assertThat(user.home().resolve(".taorun/platforms/docker/results/" + id + "/results/model.pth"))
        .hasContent("rowsmore 14 4321 128");
    assertThat(docker("network ls")).doesNotContain(id);
    user.taorun("delete", id, "--yes").ok();
    assertThat(docker("ps -a") + docker("volume ls")).doesNotContain(id);
  }

  @Tag("slow")
  @Test
  void aRankOverItsMemoryIsDiagnosedAndItsPeerStopsWithNoClient() {
    String id =
        user.submit(
            job(
                "num_nodes: 2\nmemory: 32Mi\ncommand: '[ $TAORUN_RANK = 0 ] && exec sleep 600; exec tail /dev/zero'"));

    Patiently.until(() -> assertThat(docker("ps")).doesNotContain(id));

    assertThat(user.status(id).path("message").asText()).contains("Rank 1", "OOMKilled");
    assertThat(user.explain(id).path("suggestion").asText()).contains("32Mi", "Raise 'memory'");
  }

  @Tag("slow")
  @Test
  void aCanceledJobSavesAndIsResumed() {
    String id =
        user.submit(
            job(
                """
        outputs: [/results/]
        command: 'cat /results/* && exit; trap "sleep 2; echo saved >/results/a.pth; exit" TERM; echo started; sleep 600 & wait'
        """));
    user.awaitLog(id, "started");

    user.taorun("cancel", id).ok();
    user.taorun("wait", id).exits(1);
    String next = user.taorun("resume", id).ok().out().strip();
    user.taorun("wait", next).ok();

    assertThat(user.taorun("logs", next).ok().lines()).contains("saved");
  }

  @Test
  void whatCannotStartIsRefusedAndLeavesNothing() {
    String both = "num_nodes: 2\ngpu_count: 1\ncommand: 'true'\noptions: {docker: {gpus: [0, 1]}}";

    assertThat(user.taorun("submit", job("gpu_count: 1\ncommand: 'true'")).exits(3).err())
        .contains("NVIDIA Container Toolkit");
    assertThat(user.taorun("submit", job(both)).exits(3).err())
        .contains("NVIDIA Container Toolkit");
    assertThat(
            user.taorun("submit", job("image: images.test:5000/none:1\ncommand: 'true'"))
                .exits(3)
                .err())
        .contains("docker login");
    assertThat(
            user.taorun(
                    "submit",
                    job("command: 'true'\noptions: {docker: {volumes: ['/nowhere:/data']}}"))
                .exits(3)
                .err())
        .contains("/nowhere");
    assertThat(docker("ps -aq") + docker("volume ls -q") + docker("network ls -q -f type=custom"))
        .isEmpty();

    docker(
        "create --label dev.taorun.job=other --label dev.taorun.role=0 --gpus device=1 "
            + base
            + " true");
    assertThat(user.taorun("submit", job(both)).exits(3).err())
        .contains("Too few GPUs are free: job other has 1");
  }

  @Test
  void anInputInsideAnOutputsFolderIsNotBroughtBack() {
    Path spec = Path.of(user.write("exp/spec.yaml", "old"));
    String id =
        user.submit(
            job(
                "inputs: {/spec.yaml: 'file://%s'}\noutputs: {/out/: 'file://%s/'}\ncommand: cp /spec.yaml /out/copy"
                    .formatted(spec, spec.getParent())));
    user.write("exp/spec.yaml", "edited");

    user.taorun("wait", id).ok();

    assertThat(spec).hasContent("edited");
    assertThat(spec.resolveSibling("copy")).hasContent("old");
  }

  @Test
  void theUsersRegistryLoginIsUsed() {
    String job = job("image: images.test:5001/base:1\ncommand: 'true'");
    user.bash("docker rmi images.test:5001/base:1 || :");
    assertThat(user.taorun("run", job).exits(3).err()).contains("docker login");

    user.bash("echo test-ngc-key | docker login -u '$oauthtoken' --password-stdin images.test:5001")
        .ok();

    user.taorun("run", job).ok();
  }

  @Test
  void aSweepRunsWithNoObjectStore() {
    String sweep =
        job(
            """
        outputs: [results/]
        command: 'echo "{\\"loss\\": $LOSS}" >>$TAORUN_METRICS; echo $LOSS >results/model.pth'
        sweep: {method: grid, parallel: 2, metric: {name: loss, goal: min}, parameters: {env_vars.LOSS: [0.5, 0.25]}}
        """);

    assertThat(user.taorun("run", sweep, "-o", "json").ok().json().at("/metrics/loss").asDouble())
        .isEqualTo(0.25);
  }

  @Test
  @Tag("slow")
  void aKilledContainerStopsItsPeerAndItsOutputsAreStored() {
    String id =
        user.submit(
            job(
                "num_nodes: 2\noutputs: [/results/]\ncommand: 'echo $TAORUN_RANK | tee /results/a.txt; sleep 600'"));
    user.awaitLog(id, "[rank 0] 0", "[rank 1] 1");

    docker("kill " + id + "-1");

    assertThat(user.taorun("wait", id).exits(1).out()).contains("Rank 1 exited with code 137");
    assertThat(download(id).resolve("rank-1/results/a.txt")).hasContent("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"env", "ssh-env"})
  @Tag("slow")
  void theDdpExampleTrainsInTwoContainers(String way) {
    Run run =
        Guest.DOCKER
            .admit(user, way)
            .taorun(
                "run",
                Product.example("ddp.yaml"),
                "--gpus",
                "0",
                "--image",
                Guest.image(cluster.image(TestCluster.Image.TORCH)))
            .ok();

    assertThat(
            Pattern.compile("process \\d of 2: weights (\\w{16})")
                .matcher(run.out())
                .results()
                .map(report -> report.group(1))
                .toList())
        .as(run.out())
        .hasSize(2)
        .satisfies(weights -> assertThat(weights.get(0)).isEqualTo(weights.get(1)));
  }
}
