package dev.taorun.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.WithBucket;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class HeavyDataIT extends WithBucket {
  @BeforeEach
  void useThePackagedCommand() {
    user = user.packaged();
  }

  /** The kubelet rotates a long log, and Kubernetes then serves only its newest part. */
  @Test
  void threeMillionLinesAreWholeAfterRotationAndAfterTheJobIsDeleted() {
    String print = "seq 3000000; sleep 15; echo end";
    String kept = user.submit(job("keep_logs: true"), "--", print);
    String notKept = user.submit(job(""), "--", print);
    user.taorun("wait", kept).ok();
    user.taorun("wait", notKept).ok();
    String whole =
        IntStream.rangeClosed(1, 3_000_000).mapToObj(n -> n + "\n").collect(joining()) + "end\n";

    assertThat(user.taorun("logs", notKept).ok().err())
        .contains("The start of rank 0's log is missing");
    assertThat(user.taorun("logs", kept).ok().out().equals(whole))
        .as("whole while the Job exists")
        .isTrue();
    deleteJob(kept);
    assertThat(user.elsewhere().taorun("logs", kept).ok().out().equals(whole))
        .as("whole afterwards")
        .isTrue();
  }

  @Test
  void fourGibibytesMoveEachWayWithinTheRunnersMemory() {
    String fill =
        "head -c 1048583 /dev/urandom >/tmp/block; for i in $(seq 4096); do cat /tmp/block; done >/results/big.bin; md5sum </results/big.bin";
    String writer = user.submit(job("outputs: [/results/]"), "--", fill);
    user.taorun("wait", writer).ok();
    String big = result(writer, "results/big.bin");
    try {
      // With so little processor, the download lasts long enough to report its progress.
      String keys =
          "options: {kubernetes: {runner: {cpu: 300m}}}\ninputs: {/data/big.bin: '" + big + "'}";
      String reader = user.submit(job(keys), "--", "md5sum </data/big.bin");
      user.taorun("wait", reader).ok();

      assertThat(sizes(big).get("")).isGreaterThan(4L << 30);
      assertThat(user.taorun("logs", reader).ok().out())
          .contains(user.taorun("logs", writer).ok().lines().get(0), "taorun: fetched 0 of 1 file");
      JsonNode pods = kubectl("get", "pods", "-o", "json").ok().json();
      assertThat(pods.findValuesAsText("restartCount")).containsOnly("0");
      assertThat(pods.at("/items/0/spec/initContainers/0/resources/limits/memory").asText())
          .isEqualTo("512Mi");
    } finally {
      delete(big);
    }
  }

  @Test
  void aShardThatIsCopiedInPartsComesBackAfterItWasOverwritten() {
    String id =
        user.submit(
            job("num_nodes: 2\noutputs: [/results/]\nsync_interval: 2s"),
            "--",
            """
            cd /results; head -c $((NODE_RANK ? 9000 : 300000000)) /dev/urandom >shard$NODE_RANK; md5sum shard$NODE_RANK
            [ $NODE_RANK = 0 ] || sleep 600
            until [ -e /tmp/go ]; do sleep 0.1; done; yes | head -c 300000000 >shard0; sleep 600
            """);
    Patiently.until(() -> assertThat(sizes(result(id, "results/"))).containsKey("shard0"));
    Patiently.until(
        () ->
            assertThat(get(result(id, ".taorun/attempt-1/logs/rank-0/000000.log")))
                .contains("shard0"));
    List<String> sums = user.taorun("logs", id, "--rank", "0").ok().commandLines();
    Patiently.until(
        () ->
            assertThat(user.taorun("download", id, "before", "--merge").ok().err())
                .contains("2 files"));
    kubectl("exec", pod(id, 0), "-c", "main", "--", "touch", "/tmp/go").ok();
    Patiently.until(
        () -> assertThat(sizes(result(id, ".taorun/held/rank-0/"))).containsValue(300_000_000L));
    user.taorun("cancel", id).ok();
    user.taorun("wait", id).exits(1);

    assertThat(
            user.bash("taorun download " + id + " out --merge; cd out/results; md5sum shard0")
                .ok()
                .lines())
        .isEqualTo(sums);
  }

  @Test
  void aRunnerThatStaysSilentFailsTheJobInsteadOfHangingIt() {
    String file = job("platform: local\noutputs: [results/]\noptions: {local: {grace_period: 2s}}");
    String id = user.submit(file, "--", "echo saved; until [ -e go ]; do sleep 0.1; done");
    user.awaitLog(id, "saved");
    ProcessHandle runner =
        ProcessHandle.allProcesses()
            .filter(
                process ->
                    process
                        .info()
                        .commandLine()
                        .orElse("")
                        .matches("(?s)\\S*java .*RunnerMain.*" + id + ".*"))
            .findFirst()
            .orElseThrow();
    try {
      Child.run("kill", "-STOP", Long.toString(runner.pid())).ok();
      user.write(".taorun/platforms/local/" + id + "/rank-0/work/go", "");

      assertThat(user.taorun("wait", id).exits(1).out()).contains("RunnerLost");
    } finally {
      runner.destroyForcibly();
    }
  }
}
