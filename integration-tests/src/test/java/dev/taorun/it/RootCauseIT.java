package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.TestCluster;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Rank 2 raises an exception. Its peers then fail with connection errors, usually before rank 2 has
 * exited, and the analysis must still blame rank 2.
 */
class RootCauseIT extends OnCluster {
  private static final String PROGRAM =
      """
      import os, time, torch, torch.distributed as dist
      dist.init_process_group("gloo")
      dist.all_reduce(torch.ones(1))
      if dist.get_rank() == 2:
          {}["label"]
      dist.all_reduce(torch.ones(1))
      """;

  @Tag("slow")
  @ParameterizedTest(name = "with a runner: {0}")
  @ValueSource(booleans = {false, true})
  void theCulpritIsNamedThoughItExitsLast(boolean withRunner) {
    assertRankTwoIsNamed(
        "torchrun train.py; code=$?; [ $NODE_RANK = 2 ] && sleep 5; exit $code", withRunner);
  }

  @Tag("slow")
  @RepeatedTest(20)
  void tenTimesOutOfTenWithAndWithoutARunner(RepetitionInfo repetition) {
    assertRankTwoIsNamed("torchrun train.py", repetition.getCurrentRepetition() % 2 == 0);
  }

  private void assertRankTwoIsNamed(String command, boolean withRunner) {
    user.write("code/train.py", PROGRAM);
    String id =
        user.submit(
            job(
                "image: %s\nnum_nodes: 3\nworkdir: code\nkeep_logs: %s"
                    .formatted(cluster.image(TestCluster.Image.TORCH), withRunner)),
            "--",
            command);
    kubectl("wait", "job/" + id, "--for", "condition=Failed", "--timeout", "6m").ok();

    JsonNode analysis = user.elsewhere().explain(id);

    assertThat(analysis.path("root_cause_rank").asInt(-1)).as(analysis.toString()).isEqualTo(2);
    assertThat(analysis.path("err_class").asText()).isEqualTo("ERR_PROGRAM");
    assertThat(analysis.findValuesAsText("line")).last().asString().endsWith("KeyError: 'label'");
  }
}
