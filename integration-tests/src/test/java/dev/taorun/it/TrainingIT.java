package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.TestCluster;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrainingIT extends OnCluster {
  @Tag("slow")
  @Test
  void fourProcessesOnTwoNodesEndWithTheSameWeights() {
    Run run =
        user.taorun(
                "run",
                Product.example("ddp.yaml"),
                "--image",
                cluster.image(TestCluster.Image.TORCH))
            .ok();

    assertSameWeights(run, 4);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void bareTorchrunWorksAtAnySize(int nodes) {
    String torch = cluster.image(TestCluster.Image.TORCH);

    Run run =
        user.taorun(
                "run",
                Product.example("ddp.yaml"),
                "--image",
                torch,
                "--nodes",
                "" + nodes,
                "--gpus",
                "1",
                "--",
                "torchrun",
                "train.py")
            .ok();

    assertSameWeights(run, nodes);
  }

  private static void assertSameWeights(Run run, int processes) {
    List<MatchResult> reports =
        Pattern.compile("process (\\d) of " + processes + ": weights (\\w{16})")
            .matcher(run.out())
            .results()
            .toList();
    assertThat(reports)
        .extracting(report -> report.group(1))
        .hasSize(processes)
        .doesNotHaveDuplicates();
    assertThat(reports).extracting(report -> report.group(2)).containsOnly(reports.get(0).group(2));
  }
}
