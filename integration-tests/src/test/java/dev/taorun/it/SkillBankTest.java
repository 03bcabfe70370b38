package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.Taorun;
import dev.taorun.model.ActionInfo;
import dev.taorun.model.Problem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against NVIDIA's own files, where a copy lies beside the project. */
class SkillBankTest {
  private static final Path BANK = Path.of("../../shared/data/skill-bank");

  @Test
  void everyActionPlansOnceItIsGivenExactlyWhatItAsksFor(@TempDir Path home) {
    assumeTrue(Files.isDirectory(BANK), "no skill bank at " + BANK);
    Map<String, String> environment =
        Map.of(
            "HOME",
            home.toString(),
            "S3_BUCKET_NAME",
            "bucket",
            "TAO_SKILL_BANK_PATH",
            BANK.toString());
    List<String> notices = new ArrayList<>();
    try (Taorun taorun = Taorun.builder().environment(environment).notices(notices::add).build()) {
      List<ActionInfo> actions = taorun.actions();
      assertThat(actions.stream().map(action -> action.name().replaceFirst("/.*", "")).distinct())
          .hasSize(8);

      for (ActionInfo action : actions) {
        JobFile job = JobFile.empty().with("action", action.name());
        try {
          taorun.dryRun(taorun.load(job));
        } catch (InvalidInputException e) {
          assertThat(e.problems())
              .as(action.name())
              .allMatch(
                  problem ->
                      problem.field().startsWith("spec.")
                          && problem.message().startsWith("needs a value"));
          for (Problem problem : e.problems()) {
            job = job.with(problem.field(), "s3://bucket/data");
          }
        }
        assertThat(taorun.dryRun(taorun.load(job)).toYaml())
            .as(action.name())
            .contains("image: nvcr.io/", "-e /taorun/scratch/spec.yaml");
      }
    }
    assertThat(notices).isEmpty();
  }
}
