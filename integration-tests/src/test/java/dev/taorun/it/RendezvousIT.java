package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Run;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RendezvousIT extends OnCluster {
  private static final String LOOK_UP_ONCE =
      "getent hosts $MASTER_ADDR >/dev/null && echo \"resolved by $NODE_RANK of $WORLD_SIZE\"";

  /**
   * The job's name is too long for a host name and has characters that DNS forbids. TAO looks the
   * master up only once, so that look-up must succeed.
   */
  @Test
  void elevenRanksUnderAnAwkwardNameResolveTheMasterAtTheFirstTry() {
    Run run =
        user.taorun(
                "run",
                "--image",
                base,
                "--nodes",
                "11",
                "--gpus",
                "0",
                "--set",
                "name=7B.Run_" + "x".repeat(70),
                "--",
                LOOK_UP_ONCE)
            .ok();

    assertThat(run.lines())
        .containsAll(
            IntStream.range(0, 11)
                .mapToObj(rank -> "[rank %d] resolved by %d of 11".formatted(rank, rank))
                .toList());
  }

  /**
   * Rank 0's name does not resolve until its pod exists. A scheduling gate holds rank 0 back until
   * rank 1 has said that it is waiting.
   */
  @Test
  void theCommandWaitsForALateMaster() throws IOException {
    JsonNode planned =
        user.without("ACCESS_KEY", "SECRET_KEY")
            .taorun(
                "submit",
                "--image",
                base,
                "--nodes",
                "2",
                "--gpus",
                "0",
                "--dry-run",
                "-o",
                "json",
                "--",
                LOOK_UP_ONCE)
            .ok()
            .json();
    String id = planned.get(0).at("/metadata/name").asText();
    create(
        planned
            .get(0)
            .toString()
            .replace(
                "\"restartPolicy\"",
                "\"schedulingGates\":[{\"name\":\"test/late\"}],\"restartPolicy\"")
            .replace("\"suspend\":true", "\"suspend\":false"));
    create(
        planned
            .get(1)
            .toString()
            .replace(
                "assigned-when-the-job-is-created",
                kubectl("get", "job", id, "-o", "jsonpath={.metadata.uid}").ok().out()));

    release(1);
    user.awaitLog(id, "[rank 1] taorun: waiting for every rank to start");
    assertThat(user.state(id)).isEqualTo("Pending");
    release(0);

    user.taorun("wait", id).ok();
    assertThat(user.taorun("logs", id).ok().lines())
        .contains("[rank 0] resolved by 0 of 2", "[rank 1] resolved by 1 of 2");
  }

  @Test
  void aRankWhosePeerNeverStartsGivesUpWithTheReason() {
    quota("{pods: 1}");

    Run run =
        user.taorun(
                "run",
                job("num_nodes: 2\ncommand: echo ran\noptions: {kubernetes: {peer_timeout: 8s}}"))
            .exits(1);

    assertThat(run.err()).contains("PeerTimeout", "not every rank started");
    assertThat(run.err()).contains("ERR_INFRA");
    assertThat(run.out()).doesNotContain("] ran");
  }

  /**
   * A Service named {@code master} would make Kubernetes set {@code MASTER_PORT} to a URL. TAO
   * needs {@code WORLD_SIZE} to use all GPUs of one node, and moves its log to a file if {@code
   * JOB_ID} is set.
   */
  @Test
  void oneNodeGetsTheVariablesAndNoneFromServices() {
    kubectl("create", "service", "clusterip", "master", "--tcp", "80").ok();

    Run run = user.taorun("run", "--image", base, "--gpus", "3", "--", "env").ok();

    assertThat(run.lines())
        .contains(
            "WORLD_SIZE=1",
            "NUM_GPU_PER_NODE=3",
            "NNODES=1",
            "NPROC_PER_NODE=3",
            "NODE_RANK=0",
            "MASTER_ADDR=127.0.0.1",
            "MASTER_PORT=29500")
        .anyMatch(line -> line.startsWith("TAO_JOB_ID=job-"))
        .noneMatch(
            line ->
                line.startsWith("MASTER_SERVICE_HOST=")
                    || line.startsWith("JOB_ID=")
                    || line.startsWith("_taorun"));
  }

  private void release(int rank) {
    String selector = "batch.kubernetes.io/job-completion-index=" + rank;
    Patiently.until(
        () -> assertThat(kubectl("get", "pod", "-l", selector, "-o", "name").lines()).hasSize(1));
    kubectl(
            "patch",
            kubectl("get", "pod", "-l", selector, "-o", "name").out().strip(),
            "-p",
            "{\"spec\":{\"schedulingGates\":null}}")
        .ok();
  }
}
