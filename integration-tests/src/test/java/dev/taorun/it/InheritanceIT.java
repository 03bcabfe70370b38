package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.Taorun;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import dev.taorun.model.Command;
import dev.taorun.model.JobSpec;
import dev.taorun.testkit.InMemoryPlatform;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Job files that lie over others, and over {@code defaults.yaml}. */
class InheritanceIT {
  private User user;

  @BeforeEach
  void newUser(@TempDir Path home) {
    user = User.at(home);
  }

  private Taorun taorun() {
    return Taorun.builder()
        .platform(new InMemoryPlatform())
        .environment(user.environment())
        .build();
  }

  private JobSpec load(String path) {
    try (Taorun taorun = taorun()) {
      return taorun.load(JobFile.read(Path.of(path)));
    }
  }

  @Test
  void mapsMergeListsReplaceAndPathsStartAtTheFileThatHasThem() {
    user.write(
        ".taorun/defaults.yaml",
        "image: default\nlabels: {team: vision, stage: any}\ncommand: [a, b, c]\ngpu_count: 0");
    user.write("shared/code/run.sh", "");
    user.write(
        "shared/base.yaml", "workdir: code\nlabels: {stage: base}\nenv_vars: {A: '1', B: '1'}");

    JobSpec job =
        load(
            user.write(
                "mine/job.yaml", "extends: ../shared/base.yaml\nenv_vars: {B: '2'}\ncommand: [d]"));

    assertThat(job.image()).contains("default");
    assertThat(job.labels()).isEqualTo(Map.of("team", "vision", "stage", "base"));
    assertThat(job.envVars()).isEqualTo(Map.of("A", "1", "B", "2"));
    assertThat(job.command()).contains(new Command.Arguments(List.of("d")));
    assertThat(job.workdir().map(Path::normalize)).contains(user.home().resolve("shared/code"));
  }

  @Test
  void anErrorNamesTheFileAndLineThatItCameFrom() {
    user.write(".taorun/defaults.yaml", "# ours\ngpu_cuont: 1");
    user.write("base.yaml", "image: i\ncommand: c\nnum_nodes: many\ntimeout: never");
    String job = user.write("job.yaml", "extends: base.yaml\ntimeout: 1h\nretries: some");

    assertThatThrownBy(() -> load(job))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("defaults.yaml:2", "base.yaml:3", "job.yaml:3")
        .hasMessageNotContaining("never");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "extends: job.yaml|job.yaml",
        "extends: missing.yaml|missing.yaml",
        "extends: [a, b]|extends"
      })
  void aBaseThatCannotBeUsedIsRefused(String keys, String named) {
    String job = user.write("job.yaml", keys + "\nimage: i\ncommand: c");

    assertThatThrownBy(() -> load(job))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(named);
  }

  @Test
  void aSummaryFitsOnAScreenAndHidesSecrets() {
    String job =
        user.write(
            "job.yaml",
            "image: torch:1\nnum_nodes: 2\ngpu_count: 8\ninputs: {/data: 's3://bucket/data/'}\noutputs: [/results/]\nresults_root: s3://bucket/runs\nsecret_env: [MY_TOKEN]\ncommand: torchrun train.py --token very-secret-value");

    Run summary =
        user.with("MY_TOKEN", "very-secret-value")
            .taorun("submit", job, "--dry-run", "--summary")
            .ok();

    assertThat(summary.lines()).hasSizeLessThan(20);
    assertThat(summary.out())
        .contains(
            "torch:1",
            "torchrun train.py",
            "num_nodes: 2",
            "s3://bucket/data/",
            "s3://bucket/runs/")
        .doesNotContain("very-secret-value");
    assertThat(user.taorun("submit", job, "--summary").exits(2).err()).contains("--dry-run");
  }
}
