package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.ScriptCluster;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.WithBucket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Gives a real DDP training more and less room. A quota on pods is the cluster's size. */
@Tag("slow")
@Isolated("stops a node")
class ElasticIT extends WithBucket {
  private static final String APART =
      "{spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app.kubernetes.io/managed-by: taorun}}}]}}";

  /** Between the submit and the end, the job is watched through the store alone. */
  @Test
  void trainingStartsOnTwoNodesGrowsToThreeAndOutlivesRankZerosNode() {
    assumeScriptCluster();
    quota("{pods: 2}");
    String id =
        user.submit(
            job(
                """
    image: %s
    num_nodes: 3
    min_nodes: 1
    workdir: %s
    command: torchrun elastic.py
    env_vars: {PHASES: 3}
    outputs: [/results/]
    sync_interval: 2s
    options: {kubernetes: {pod_patch: %s}}
    """
                    .formatted(
                        cluster.image(TestCluster.Image.TORCH),
                        Product.PROJECT.resolve("integration-tests/src/test/resources/training"),
                        APART)));
    awaitLine(id, "process 0 of 2 is under way");

    kubectl("patch", "quota", "quota", "-p", "{\"spec\": {\"hard\": {\"pods\": 3}}}").ok();
    awaitLine(id, "process 0 of 3 is under way");

    String node =
        kubectl(
                "get",
                "pods",
                "-l",
                "batch.kubernetes.io/job-completion-index=0",
                "-o",
                "jsonpath={..nodeName}")
            .ok()
            .out();
    ScriptCluster.script("stop", node).ok();
    try {
      Patiently.until(() -> assertThat(sizes(result(id, ".taorun/lost/"))).hasSize(2));
      Patiently.until(() -> assertThat(sizes(result(id, ".taorun/attempt-3/exits/"))).isNotEmpty());
      user.taorun("wait", id, "--timeout", "2m").ok();
    } finally {
      ScriptCluster.script("start", node).ok();
    }

    JsonNode status = user.status(id);
    int survivors = status.path("nodes").asInt();
    assertThat(survivors).isBetween(1, 2);
    assertThat(status.at("/lost_attempts/0/message").asText()).contains("grows from 2 to 3");
    assertThat(status.at("/lost_attempts/1/message").asText()).contains("rank 0 on " + node);
    assertThat(user.taorun("logs", id).ok().out()).contains("trained on [2, 3, " + survivors + "]");
  }

  @Test
  void aJobOnFewerNodesSaysSoAndItsEndStopsTheRest() {
    quota("{pods: 2}");
    String id =
        user.submit(
            job(
                """
    num_nodes: 3
    min_nodes: 2
    outputs: [/results/]
    command: echo "$NODE_RANK of $NNODES"; until [ -e /tmp/end ]; do sleep 1; done
    """));
    user.awaitLog(id, "[rank 0] 0 of 2", "[rank 1] 1 of 2");

    JsonNode status = user.status(id);
    assertThat(status.path("status").asText()).isEqualTo("Running");
    assertThat(status.path("nodes").asInt()).isEqualTo(2);
    assertThat(status.path("message").asText()).contains("2 of the 3 nodes");

    kubectl("get", "pods", "-o", "name")
        .ok()
        .lines()
        .forEach(pod -> kubectl("exec", pod, "-c", "main", "--", "touch", "/tmp/end").ok());
    user.taorun("wait", id).ok();
    Patiently.until(
        () ->
            assertThat(kubectl("get", "pods", "-o", "jsonpath={..phase}").ok().out())
                .doesNotContain("Running", "Pending"));
    assertThat(user.status(id).path("nodes").asInt()).isEqualTo(2);
  }

  @Test
  void belowItsMinimumAJobWaitsForThePeerTimeout() {
    quota("{pods: 1}");
    String id =
        user.submit(
            job(
                "num_nodes: 3\nmin_nodes: 2\noptions: {kubernetes: {peer_timeout: 20s}}\noutputs: [/results/]\ncommand: echo trained"));

    user.taorun("wait", id).exits(1);

    assertThat(user.status(id).path("message").asText()).contains("PeerTimeout");
  }

  private void awaitLine(String id, String line) {
    String folder = result(id, ".taorun/");
    Patiently.until(
        () ->
            assertThat(sizes(folder).keySet())
                .filteredOn(name -> name.contains("logs/"))
                .anyMatch(name -> get(folder + name).contains(line)));
  }
}
