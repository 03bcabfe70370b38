package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.WithBucket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * After a rank is lost, all ranks must start again together, because a single new pod cannot rejoin
 * a running training. These tests also cover torchrun's time to shut down, and keeping a job off a
 * faulty node.
 */
class RetriesIT extends WithBucket {
  /**
   * Each start of this job adds a line to a restored file. The job ends when the file has {@code
   * $STARTS} lines.
   */
  private static final String COUNTER =
      """
      outputs: [/results/, /tmp/note.txt]
      sync_interval: 1s
      command: |
        cat /results/latest >/tmp/seen 2>/dev/null
        echo "found $(wc -l </tmp/seen) $(cat /tmp/note.txt 2>/dev/null) master=$MASTER_ADDR attempt=$TAORUN_ATTEMPT"
        if [ "$NODE_RANK" = 0 ]; then
          echo start >>/results/starts; ln -sfn starts /results/latest; echo noted >/tmp/note.txt
        fi
        echo training
        [ "$(wc -l </tmp/seen)" -ge "$((STARTS - 1))" ] || sleep 600
      """;

  private String counter(int starts, String keys) {
    return user.submit(job(COUNTER + keys), "-e", "STARTS=" + starts);
  }

  /** Asks only kubectl, so that no client of ours helps the job along. */
  private void awaitCondition(String id, String condition) {
    kubectl("wait", "job/" + id, "--for", "condition=" + condition, "--timeout", "5m").ok();
  }

  @Tag("slow")
  @Test
  void allRanksStartAgainFromTheOutputsAfterEachEviction() {
    String id = counter(3, "num_nodes: 2\nretries: 2\n");
    user.awaitLog(id, "[rank 0] training", "[rank 1] training");
    assertThat(user.status(id).path("attempt").asInt()).isEqualTo(1);
    try (Child follower = user.start("logs", "-f", id)) {
      Patiently.until(() -> assertThat(follower.out()).contains("[rank 0] training"));
      evict(id, 0);
      user.awaitLog(id, "[rank 0] found 1 noted", "[rank 1] found 1 noted");
      assertThat(user.taorun("logs", id).ok().out())
          .doesNotContain("found 0")
          .containsPattern("master=\\d+\\.\\d+");
      assertThat(user.taorun("logs", id, "--tail", "100").ok().out()).doesNotContain("found 0");
      evict(id, 1);
      awaitCondition(id, "Complete");
      assertThat(follower.finish().ok().out())
          .contains("[rank 0] found 1", "[rank 0] found 2", "[rank 1] found 2");
    }

    JsonNode status = user.status(id);
    assertThat(status.path("status").asText()).isEqualTo("Complete");
    assertThat(status.path("attempt").asInt()).isEqualTo(3);
    assertThat(user.taorun("explain", id).ok().out())
        .containsPattern("attempt 1: rank 0 on \\S+ was told to stop")
        .contains("attempt 2: rank 1");
    assertThat(user.taorun("logs", id).ok().out())
        .contains("[rank 0] found 2", "[rank 1] found 2", "attempt=3")
        .doesNotContain("found 1");
    assertThat(user.taorun("logs", id, "--attempt", "1").ok().out())
        .contains("[rank 1] found 0", "attempt=1", "stopping the command, since rank 0 on")
        .doesNotContain("found 1");
    assertThat(user.taorun("logs", id, "--attempt", "4").exits(2).err()).contains("newest attempt");
    assertThat(get(result(id, "results/starts"))).isEqualTo("start\n".repeat(3));
    assertThat(sizes(result(id, "rank-1/results/")))
        .as("rank 1 stores no copy of what it restored")
        .isEmpty();
  }

  /** With one count for the whole Job, Kubernetes would wait 320 s after the sixth failed pod. */
  @Tag("slow")
  @Test
  void losingManyPodsAtOnceDelaysTheirReplacementsNoMoreThanLosingOne() {
    String id = counter(2, "num_nodes: 6\nretries: 1\n");
    user.awaitLog(id, "[rank 0] training", "[rank 5] training");

    kubectl("delete", "pods", "-l", "job-name=" + id, "--wait=false").ok();

    awaitCondition(id, "Complete");
    assertThat(user.taorun("logs", id).ok().out()).contains("[rank 5] found 1", "attempt=2");
  }

  /**
   * An init container holds the replacement's own container back, as the pull of a large image
   * does.
   */
  @Tag("slow")
  @Test
  void aReplacementFetchesTheOutputsBeforeItsContainerStarts() {
    String keys =
        """
        retries: 1
        options:
          kubernetes:
            pod_patch:
              spec:
                initContainers:
                  - {name: gate, 'image': images.test/base:1, command: [sh, -c, 'until [ -e /tmp/go ]; do sleep 0.2; done']}
        """;
    String id = counter(2, keys);
    String first = pod(id, 0);
    openGateOf(first);
    user.awaitLog(id, "training");
    Patiently.until(() -> assertThat(sizes(result(id, "results/"))).isNotEmpty());

    evict(id, 0);

    Patiently.until(() -> assertThat(pod(id, 0)).isNotEqualTo(first));
    String replacement = pod(id, 0);
    Patiently.until(
        () ->
            assertThat(kubectl("logs", replacement, "-c", "taorun-runner").out())
                .contains("restoring the outputs"));
    openGateOf(replacement);
    awaitCondition(id, "Complete");
    assertThat(user.taorun("logs", id).ok().out()).contains("found 1 noted");
  }

  private void openGateOf(String pod) {
    // The delay lets this command return before its container ends.
    Patiently.until(
        () ->
            kubectl(
                    "exec",
                    pod,
                    "-c",
                    "gate",
                    "--",
                    "sh",
                    "-c",
                    "(sleep 1; touch /tmp/go) >/dev/null 2>&1 &")
                .ok());
  }

  @Tag("slow")
  @Test
  void aProgramErrorRunsOnceAndItsJobIsStopped() {
    String id =
        user.submit(
            job("num_nodes: 2\nretries: 3\noutputs: [/results/]"),
            "--",
            "echo ran >>/results/runs; [ $NODE_RANK = 0 ] && sleep 600; echo 'KeyError: 7'; exit 3");
    Patiently.until(
        () ->
            assertThat(kubectl("logs", "-l", "job-name=" + id, "-c", "main").out())
                .contains("rank 1 on", "failed"));
    Patiently.until(
        () ->
            assertThat(kubectl("get", "pods", "-o", "jsonpath={..terminated.message}").out())
                .contains("NotRun"));

    assertThat(user.taorun("wait", id, "-o", "json").exits(1).json().path("message").asText())
        .contains("Rank 1 exited with code 3");
    JsonNode analysis = user.explain(id);
    assertThat(analysis.path("err_class").asText()).as("%s", analysis).isEqualTo("ERR_PROGRAM");
    assertThat(analysis.path("root_cause_rank").asInt()).isEqualTo(1);
    assertThat(analysis.path("suggestion").asText()).contains("KeyError: 7");
    awaitCondition(id, "Failed");
    assertThat(kubectl("get", "job", id, "-o", "jsonpath={.spec.backoffLimit}").out())
        .isEqualTo("0");
    assertThat(get(result(id, "rank-1/results/runs"))).isEqualTo("ran\n");
    assertThat(user.elsewhere().status(id).path("attempt").asInt()).isEqualTo(1);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void usedUpRetriesAreAnInfrastructureErrorThatCanBeResumed(int nodes) {
    user = user.with("TOKEN", "first-value");
    String id = counter(3, "retries: 1\nsecret_env: [TOKEN]\nnum_nodes: " + nodes);
    user.awaitLog(id, "training");
    assertThat(user.taorun("resume", id).exits(2).err()).contains("Running");
    evict(id, 0);
    Patiently.until(
        () ->
            assertThat(user.taorun("logs", id, "--rank", "0").ok().out())
                .contains("found 1", "training"));
    evict(id, 0);

    user.taorun("wait", id).exits(1);
    JsonNode analysis = user.explain(id);
    assertThat(analysis.path("err_class").asText()).isEqualTo("ERR_INFRA");
    assertThat(analysis.path("job_failure_by_node_event").toString()).contains("attempt 1: rank 0");

    assertThat(user.without("TOKEN").taorun("resume", id).exits(2).err())
        .contains("TOKEN is not set");
    String resumed =
        user.elsewhere()
            .with("TOKEN", "second-value")
            .taorun(
                "resume",
                id,
                "--set",
                "retries=0",
                "--set",
                "command=echo $(tr - _ <<<$TOKEN) $TORCH_ELASTIC_SHUTDOWN_TIMEOUT $(readlink /results/latest) $(cat /results/latest /tmp/note.txt)")
            .ok()
            .out()
            .strip();
    user.taorun("wait", resumed).ok();
    assertThat(user.taorun("logs", resumed).ok().commandLines())
        .hasSize(nodes)
        .allMatch(line -> line.endsWith("second_value 150 starts start start noted"));
    assertThat(download(resumed).resolve("results/latest"))
        .isSymbolicLink()
        .hasContent("start\nstart");
  }

  @Test
  void aJobThatWasSuspendedContinuesFromItsOutputs() {
    String id = counter(2, "");
    user.awaitLog(id, "training");

    kubectl("patch", "job", id, "-p", "{\"spec\":{\"suspend\":true}}").ok();
    Patiently.until(() -> assertThat(objects()).noneMatch(name -> name.startsWith("pod/")));
    kubectl("patch", "job", id, "-p", "{\"spec\":{\"suspend\":false}}").ok();

    user.taorun("wait", id).ok();
    assertThat(user.taorun("logs", id).ok().out()).contains("found 1 noted");
    assertThat(user.taorun("logs", id, "--attempt", "1").ok().out()).contains("found 0");
  }

  @Test
  void ranksThatWaitTooLongForAPeerFreeTheirGpusAndAvoidedNodesStayEmpty() {
    assumeScriptCluster();
    quota("{pods: 1}");
    String id =
        counter(
            1,
            "num_nodes: 2\nretries: 1\noptions: {kubernetes: {peer_timeout: 5s, avoid_nodes: [node0, absent]}}");

    assertThat(user.taorun("wait", id).exits(1).out()).contains("PeerTimeout");
    assertThat(user.explain(id).path("err_class").asText()).isEqualTo("ERR_INFRA");
    assertThat(kubectl("get", "pods", "-o", "jsonpath={..nodeName}").out())
        .contains("node1")
        .doesNotContain("node0");
  }
}
