package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.ScriptCluster;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.WithBucket;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Takes pods and nodes away from a real DDP training. No taorun command runs between the submit and
 * the job's end.
 */
@Tag("slow")
@Isolated("stops a node, and the store")
class ResumedTrainingIT extends WithBucket {
  private static final String APART =
      "{spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app.kubernetes.io/managed-by: taorun}}}]}}";

  private String submit(String secondsPerEpoch) {
    return user.submit(
        Product.example("resumable.yaml"),
        "--image",
        cluster.image(TestCluster.Image.TORCH),
        "--set",
        "sync_interval=2s",
        "--set",
        "options.kubernetes.pod_patch=" + APART,
        "-e",
        "SECONDS_PER_EPOCH=" + secondsPerEpoch);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rank 0", "rank 1", "node1"})
  void theFinalWeightsAreThoseOfAnUndisturbedRun(String victim) {
    assumeScriptCluster();
    String undisturbed = submit("0");
    user.taorun("wait", undisturbed).ok();
    String id = submit("1");
    awaitCheckpoint(id);

    try {
      if (victim.startsWith("rank")) {
        evict(id, Integer.parseInt(victim.substring("rank ".length())));
      } else {
        assertThat(
                kubectl("get", "pods", "-l", "job-name=" + id, "-o", "jsonpath={..nodeName}").out())
            .contains("node0", victim);
        ScriptCluster.script("stop", victim).ok();
      }
      Patiently.until(() -> assertThat(sizes(result(id, ".taorun/lost/"))).isNotEmpty());
      Patiently.until(() -> assertThat(sizes(result(id, ".taorun/attempt-2/exits/"))).hasSize(2));
      user.taorun("wait", id, "--timeout", "2m").ok();
    } finally {
      if (!victim.startsWith("rank")) {
        ScriptCluster.script("start", victim).ok();
      }
    }

    assertThat(user.status(id).at("/lost_attempts/0/message").asText()).contains(victim);
    assertThat(user.taorun("logs", id).ok().out())
        .containsPattern("rank 0] starting after [1-9]")
        .containsPattern("rank 1] starting after [1-9]");
    assertThat(weightsOf(id)).hasSize(2).isEqualTo(weightsOf(undisturbed));
  }

  @Test
  void anOutageOfTheStoreCostsNoAttempt() throws InterruptedException {
    assumeScriptCluster();
    String id =
        user.submit(
            job(
                "num_nodes: 2\nretries: 1\noutputs: [/results/]\ncommand: echo training; sleep 100; date >/results/end"));
    user.awaitLog(id, "[rank 0] training", "[rank 1] training");

    ScriptCluster.script("stop", "s3").ok();
    try {
      Thread.sleep(Duration.ofSeconds(75).toMillis());
    } finally {
      ScriptCluster.script("start", "s3").ok();
    }

    assertThat(user.taorun("wait", id, "-o", "json").ok().json().path("attempt").asInt())
        .isEqualTo(1);
  }

  private void awaitCheckpoint(String id) {
    Patiently.until(
        () ->
            assertThat(sizes(result(id, "")))
                .containsKeys("results/model_epoch_003.pth", ".taorun/links/rank-0.json"));
  }

  private List<String> weightsOf(String id) {
    return user.taorun("logs", id).ok().lines().stream()
        .filter(line -> line.contains("] weights "))
        .toList();
  }
}
