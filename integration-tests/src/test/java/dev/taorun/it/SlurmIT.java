package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Guest;
import dev.taorun.it.harness.Installed;
import dev.taorun.it.harness.OnSlurm;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import dev.taorun.spi.Platform;
import dev.taorun.testkit.PlatformContract;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real Slurm, reached over real ssh. {@link SlurmFaultsIT} takes its hosts down. */
@ResourceLock(value = "slurm", mode = ResourceAccessMode.READ)
class SlurmIT extends OnSlurm {
  @Nested
  class Contract extends PlatformContract {
    @Override
    protected Platform plugin() {
      return Installed.plugin(Platform.class, "slurm");
    }

    @Override
    protected Map<String, String> environment() {
      return user.environment();
    }

    @Override
    protected JobSpec.Builder job() {
      return JobSpec.builder()
          .options(
              "slurm",
              Value.emptyMapping().with("setup", Value.of("PATH=/opt/apps/java/bin:$PATH")));
    }

    @Override
    protected Optional<String> resultsRoot() {
      return Optional.of("file://" + farHome + "/results");
    }
  }

  @Test
  void aContainerJobKeepsItsResultsOnTheClusterAndItsSecretsToItself() {
    onLoginNode("mkdir data far; echo rows >data/a.csv; echo mounted >far/file").ok();
    user.write("code/it's here.txt", "code");
    String id =
        user.submit(
            slurmJob(
                JAVA + ", work_dir: '~/my jobs', mounts: ['" + farHome + "/far:/far:ro']",
                """
        image: %s
        num_nodes: 2
        workdir: code
        secrets: {TOKEN: hush-hush-1234}
        inputs: {/data/: 'file://%s/data/', /b.csv: '%s'}
        outputs: [/results/]
        command: |
          echo $(cat it* /data/a.csv /b.csv /far/file) ${#TOKEN} $(env | grep -c ^SLURM_) $MASTER_ADDR >"/results/a \\$b.pth"
          echo '{"step": 1, "loss": 0.5}' >>$TAORUN_METRICS
          echo waiting; until [ -e go ]; do sleep 0.2; done
        """
                    .formatted(base, farHome, put(uri("b.csv"), "more"))));
    user.awaitLog(id, "[rank 0] waiting", "[rank 1] waiting");

    assertThat(
            onLoginNode(
                    "scontrol show job -d; ps -ef; grep -rl hush-hush-123[4] my*/ | xargs -d '\\n' stat -c '%a %n'; stat -c 'folder %a' my*/"
                        + id)
                .ok()
                .out())
        .doesNotContain("hush-hush-1234", ".sh\n600", "644 ")
        .containsPattern("600 .*main.secrets")
        .contains("folder 700");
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
                      "echo \"$TAORUN_RANK\" '$x'; cat /data/a.csv; touch go; exit 4")
                  .exits(4)
                  .lines())
          .containsExactly(rank + " $x", "rows");
    }
    user.taorun("wait", id).ok();

    int logins = onLaptop("logins").length();
    assertThat(download(id).resolve("results/a $b.pth"))
        .hasContent("coderows moremounted 14 0 cn0");
    assertThat(onLaptop("logins")).hasSize(logins + 1);
    assertThat(user.status(id).at("/metrics/loss").asDouble()).isEqualTo(0.5);
    Patiently.until(
        () ->
            assertThat(onLoginNode("grep -rl hush-hush-1234 .; ls my*/" + id + "/run-1").out())
                .doesNotContain("secrets", "rank-0"));
    user.taorun("delete", id, "--results", "--yes").ok();
    assertThat(onLoginNode("ls -A .taorun/jobs my*/ my*/results").ok().out()).doesNotContain(id);
  }

  @Test
  void aFailedRankStopsItsPeerAndIsBlamedWithItsOutputsInS3() {
    String id =
        user.submit(
            slurmJob(
                JAVA,
                """
        num_nodes: 2
        results_root: %s
        outputs: [results/]
        command: 'echo $TAORUN_RANK >results/a; [ $TAORUN_RANK = 0 ] && exec sleep 600; echo "KeyError: x"; exit 5'
        """
                    .formatted(uri("root"))));

    assertThat(user.taorun("wait", id).exits(1).out()).contains("Rank 1 exited with code 5");
    assertThat(user.explain(id).toString()).contains("KeyError");
    assertThat(get(uri("root/" + id + "/rank-1/results/a"))).isEqualTo("1\n");
  }

  @Test
  void aCancelLetsTheCommandSaveAndAResumeContinues() {
    String id =
        user.submit(
            slurmJob(
                JAVA,
                """
        outputs: [results/]
        command: 'cat results/* && exit; trap "sleep 2; echo saved >results/a.pth; exit" TERM; echo started; sleep 600 & wait'
        """));
    user.awaitLog(id, "started");

    user.taorun("cancel", id).ok();
    user.taorun("wait", id).exits(1);
    String next = user.taorun("resume", id).ok().out().strip();
    user.taorun("wait", next).ok();

    assertThat(user.taorun("logs", next).ok().lines()).contains("saved");
  }

  @Test
  void aWaitIsExplainedAndAScancelIsSeenAsACancel() {
    String id = user.submit(slurmJob("sbatch: [--hold]", "command: 'true'"));
    assertThat(user.status(id).path("message").asText())
        .contains("JobHeldUser", "scontrol release");

    onLoginNode("scancel -n " + id).ok();

    assertThat(user.elsewhere().state(id)).isEqualTo("Canceled");
    assertThat(onLoginNode("ls .taorun/jobs/" + id).ok().out()).doesNotContain("secrets");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      partition: short, time_limit: 3m | gpu_count: 0        | 2 | allows at most 2m
      partition: nope                  | gpu_count: 0        | 2 | the cluster has gpu, short, urgent
      '' | num_nodes: 3        | 2 | at most 2 nodes
      '' | outputs: [results/] | 2 | needs Java 17
      '' | gpu_count: 9        | 3 | Slurm refused the job
      """)
  void whatCouldNeverRunIsRefusedAndLeavesNothing(
      String options, String keys, int code, String why) {
    assertThat(
            user.taorun("submit", slurmJob(options, "command: 'true'\n" + keys)).exits(code).err())
        .contains(why);

    assertThat(onLoginNode("ls -A .taorun/jobs | grep -v results").out()).isEmpty();
    assertThat(user.history()).isEmpty();
  }

  @Test
  void aMissingImageAndAFailedSetupAreExplained() {
    String missing = user.submit(slurmJob("", "image: images.test:5000/none:1\ncommand: 'true'"));
    String broken = user.submit(slurmJob("setup: module load cuda", "command: 'true'"));

    assertThat(user.taorun("wait", missing).exits(1).out()).contains("ImageFailed", "none");
    assertThat(user.explain(missing).path("suggestion").asText()).contains("image's name");
    assertThat(user.taorun("wait", broken).exits(1).out()).contains("options.slurm.setup failed");
    assertThat(user.taorun("logs", broken).ok().out()).contains("module: command not found");
  }

  @Test
  void aJobOfAnotherClusterInTheSameHomeIsLeftAlone() {
    String id = user.submit(slurmJob("sbatch: [--hold]", "command: 'true'"));
    onLoginNode("echo other >.taorun/jobs/" + id + "/cluster; scancel -n " + id).ok();

    assertThat(user.elsewhere().taorun("list").ok().out()).doesNotContain(id);
    assertThat(onLoginNode("cd .taorun/jobs/" + id + "; cat outcome; ls *.secrets").ok().lines())
        .containsExactly("image.secrets", "main.secrets");
  }

  @Test
  void aSweepRunsWithNoObjectStore() {
    String sweep =
        slurmJob(
            JAVA,
            """
        outputs: [results/]
        command: 'echo "{\\"loss\\": $LOSS}" >>$TAORUN_METRICS; echo $LOSS >results/model.pth'
        sweep: {method: grid, parallel: 2, metric: {name: loss, goal: min}, parameters: {env_vars.LOSS: [0.5, 0.25]}}
        """);

    assertThat(user.taorun("run", sweep, "-o", "json").ok().json().at("/metrics/loss").asDouble())
        .isEqualTo(0.25);
  }

  @Test
  void onALoginNodeItNeedsNoSshAndSlurmGetsNoSecret() {
    Child.run(
            "sh",
            "-c",
            "tar -C \"$1\" -c . | \"$2\" ssh tar -C \"$3\" -x",
            "-",
            Product.INSTALLED.toString(),
            Product.PROJECT.resolve("integration-tests/cluster/slurm").toString(),
            farHome)
        .ok();

    Run run =
        onLoginNode(
                """
        export JAVA_HOME=/opt/apps/java XDG_CACHE_HOME=/dev/null MINE=hush-hush-1234 COPY=hush-hush-1234 KEPT=kept
        bin/taorun run --platform slurm --gpus 2 --set 'secret_env=[MINE]' --set 'outputs=[results/]' -- 'echo "${#MINE} ${#COPY} $KEPT $CUDA_VISIBLE_DEVICES"'""")
            .ok();

    assertThat(run.out()).containsPattern("14 0 kept \\d,\\d\n");
  }

  @Test
  @Tag("slow")
  void theDdpExampleTrainsOnTwoNodesUnderApptainer() {
    Run run =
        user.taorun(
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

  @Test
  @Tag("slow")
  void mpirunSpansTwoNodes() {
    String job =
        slurmJob(
            JAVA,
            "image: %s\nnum_nodes: 2\nlauncher: mpi\nworkdir: %s\ncommand: mpirun python mpi_sum.py"
                .formatted(
                    Guest.image(cluster.image(TestCluster.Image.OPENMPI5)),
                    Product.PROJECT.resolve("integration-tests/src/test/resources/training")));

    assertThat(user.taorun("run", job).ok().out()).contains("process 1 of 2 on node 1 has 3");
  }

  private String onLaptop(String file) {
    return Child.run("cat", user.home().resolve(file).toString()).ok().out();
  }
}
