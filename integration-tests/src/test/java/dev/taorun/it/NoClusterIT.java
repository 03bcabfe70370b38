package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the packaged command as on a machine that has no cluster. */
class NoClusterIT {
  private User user;

  @BeforeEach
  void newUser(@TempDir Path home) {
    user = User.at(home).packaged();
  }

  @Test
  void theQuickstartTrainsOnTwoNodes() {
    String out = user.taorun("run", Product.example("quickstart.yaml")).ok().out();

    List<Double> losses =
        Pattern.compile("loss (\\S+)")
            .matcher(out)
            .results()
            .map(match -> Double.valueOf(match.group(1)))
            .toList();
    assertThat(losses).hasSize(5).isSortedAccordingTo(Comparator.reverseOrder());
    assertThat(losses.get(4)).isLessThan(losses.get(0) / 100);
    List<String> weights =
        Pattern.compile("weights (.*)")
            .matcher(out)
            .results()
            .map(match -> match.group(1))
            .toList();
    assertThat(weights).hasSize(2).containsOnly(weights.get(0));
    assertThat(out.lines()).hasSize(7);
    assertThat(user.taorun("list").ok().out()).contains("quickstart-", "Complete");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ddp.yaml", "ddp-s3.yaml", "tao.yaml"})
  void theExamplesPlan(String example) {
    Run run =
        user.with("S3_BUCKET_NAME", "bucket")
            .taorun("run", Product.example(example), "--dry-run")
            .ok();

    assertThat(run.out()).contains("kind: Job", "completionMode: Indexed", "kind: Service");
    assertThat(user.home()).isEmptyDirectory();
  }

  @Test
  void badInputListsEveryProblem() {
    Run run =
        user.taorun("run", user.write("job.yaml", "command: 'true'\nnum_nodes: 0\ngpu_cuont: 2\n"))
            .exits(2);

    assertThat(run.err())
        .contains(
            "job.yaml:2: num_nodes",
            "job.yaml:3: gpu_cuont: unknown key; did you mean 'gpu_count'?",
            "image: is required")
        .doesNotContain("\tat ");
    assertThat(user.history()).isEmpty();
  }

  @Test
  void noCredentialsSaysWhatWasTried() {
    Run run = user.taorun("run", "--image", "any", "--", "true").exits(3);

    assertThat(run.err())
        .startsWith("CredentialError: Could not authenticate to a Kubernetes cluster")
        .contains("KUBECONFIG", ".kube/config", "service account")
        .doesNotContain("\tat ");
    assertThat(user.history()).isEmpty();
  }

  @Test
  void manyProcessesShareOneHistory() {
    List<Child> runs =
        IntStream.range(0, 8)
            .mapToObj(n -> user.start("run", "--platform", "local", "--", "exit " + n % 2))
            .toList();
    for (int n = 0; n < runs.size(); n++) {
      try (Child run = runs.get(n)) {
        run.finish().exits(n % 2);
      }
    }

    Run list = user.taorun("list", "--platform", "local", "-o", "json").ok();

    assertThat(list.err()).isEmpty();
    assertThat(list.json().findValuesAsText("status"))
        .hasSize(8)
        .filteredOn("Complete"::equals)
        .hasSize(4);
  }
}
