package dev.taorun.platform.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.Taorun;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmOptionsTest {
  private static Taorun open(Path home) {
    return Taorun.builder()
        .platform(new SlurmPlatform())
        .environment(Map.of("TAORUN_HOME", home.toString()))
        .notices(notice -> {})
        .build();
  }

  private static String plan(Path home, String options, String keys) {
    try (Taorun taorun = open(home)) {
      return taorun
          .dryRun(
              taorun.load(
                  JobFile.parseYaml(
                      "platform: slurm\nlauncher: none\ncommand: 'true'\noptions: {slurm: {"
                          + options
                          + "}}\n"
                          + keys)))
          .toYaml();
    }
  }

  @Test
  void theJobsSizeBecomesFlags(@TempDir Path home) {
    assertThat(
            plan(
                home,
                "time_limit: '1-00:30:00', account: a, sbatch: [--exclusive]",
                "num_nodes: 4\ngpu_count: 8\ncpu: 2500m\nmemory: 1.5Gi"))
        .contains(
            "--nodes=4",
            "--gres=gpu:8",
            "--cpus-per-task=3",
            "--mem=1536M",
            "--time=1470",
            "--account=a",
            "--exclusive");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      time_limit: 30          | must have a unit
      time_limit: '1:30'      | must have a unit
      time_limit: 30s         | at least 1m
      host: -oProxyCommand=id | as ssh knows it
      container: docker       | pyxis, apptainer or none
      mounts: ['/a,b:/c']     | hold no comma
      work_dir: jobs          | must start with /
      sbatch: [--nodes=2]     | --nodes is set by taorun
      sbatch: [-N, 2]         | long flags
      """)
  void aBadOptionIsRefused(String options, String why, @TempDir Path home) {
    assertThatThrownBy(() -> plan(home, options, ""))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(why);
  }

  @ParameterizedTest
  @CsvSource({
    "nvcr.io/nvidia/tao:6, docker://nvcr.io#nvidia/tao:6",
    "host:5000/a, docker://host:5000#a",
    "docker.io/library/ubuntu, docker://library/ubuntu",
    "pytorch/pytorch:2.5, docker://pytorch/pytorch:2.5"
  })
  void enrootGetsTheRegistryBeforeAHash(String name, String source) {
    assertThat(new Image(name, ContainerRuntime.PYXIS).source()).isEqualTo(source);
  }

  @Test
  void theNgcKeyGoesOnlyToNvidiasRegistry() {
    Map<String, String> variables = Map.of("NGC_KEY", "key");

    assertThat(new Image("nvcr.io/a", ContainerRuntime.APPTAINER).login(variables))
        .containsEntry("APPTAINER_DOCKER_PASSWORD", "key");
    assertThat(new Image("nvcr.io.example/a", ContainerRuntime.APPTAINER).login(variables))
        .isEmpty();
  }
}
