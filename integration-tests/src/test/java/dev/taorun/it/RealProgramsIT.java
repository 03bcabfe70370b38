package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.WithBucket;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How real programs start, stop and print in pods. */
class RealProgramsIT extends WithBucket {
  private String on(TestCluster.Image image, String keys) {
    return user.write(
        "job.yaml", "image: " + cluster.image(image) + "\ngpu_count: 0\nnum_nodes: 2\n" + keys);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "[accelerate, launch, accelerated.py]",
        "accelerate launch --num_machines $NNODES --num_processes $NNODES --machine_rank $NODE_RANK --main_process_ip $MASTER_ADDR --main_process_port $MASTER_PORT accelerated.py"
      })
  void accelerateTrainsOnTwoNodes(String command) {
    Path code = Product.PROJECT.resolve("integration-tests/src/test/resources/training");
    String job =
        on(TestCluster.Image.ACCELERATE, "timeout: 4m\nworkdir: " + code + "\ncommand: " + command);

    List<MatchResult> reports =
        Pattern.compile("process (\\d) of 2: 3.00 (\\S+)")
            .matcher(user.taorun("run", job).ok().out())
            .results()
            .toList();

    assertThat(reports).extracting(report -> report.group(1)).containsExactlyInAnyOrder("0", "1");
    assertThat(reports.get(0).group(2)).isEqualTo(reports.get(1).group(2));
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"", "keep_logs: true"})
  void aRankThatHangsIsBlamedWithItsStack(String keys) {
    user.write(
        "code/hang.py",
        """
        import datetime, time, torch, torch.distributed as dist
        dist.init_process_group("gloo")
        quick = dist.new_group(timeout=datetime.timedelta(seconds=5))
        def load_batch():
            time.sleep(600)
        if dist.get_rank() == 1:
            load_batch()
        dist.all_reduce(torch.ones(1), group=quick)
        """);
    String id =
        user.submit(
            on(TestCluster.Image.TORCH, "workdir: code\ncommand: torchrun hang.py\n" + keys));

    user.taorun("wait", id).exits(1);

    Patiently.until(
        () -> {
          JsonNode analysis = user.explain(id);
          assertThat(analysis.path("root_cause_rank").asInt()).as(analysis.toString()).isEqualTo(1);
          assertThat(analysis.toString()).contains("load_batch");
        });
  }

  /** TAO tests its port by binding it without SO_REUSEADDR, which fails during TIME_WAIT. */
  @Tag("slow")
  @Test
  void aRetryInTheSamePodCanBindItsPort() {
    user.write(
        "code/port.py",
        """
        import os, socket, time
        address = (os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"]))
        if os.environ["NODE_RANK"] == "0":
            server = socket.socket()
            server.bind(address)
            server.listen()
            server.accept()[0].close()
            server.close()
        else:
            while (client := socket.socket()).connect_ex(address):
                time.sleep(0.1)
            client.recv(1)
            client.close()
        print("met in attempt", os.environ["TAORUN_ATTEMPT"])
        time.sleep(600 if os.environ["TAORUN_ATTEMPT"] == "1" else 0)
        """);
    String id =
        user.submit(
            on(TestCluster.Image.TORCH, "workdir: code\nretries: 1\ncommand: python port.py"));
    user.awaitLog(id, "[rank 1] met in attempt 1");

    evict(id, 1);

    user.taorun("wait", id).ok();
    assertThat(user.taorun("logs", id).ok().out()).contains("[rank 0] met in attempt 2");
  }

  @Tag("slow")
  @Test
  void aProgressBarIsSeenLiveAndStoredUnchangedButForASecret() {
    user = user.with("MY_TOKEN", "very-secret-value");
    String id =
        user.submit(
            job("keep_logs: true\nsecret_env: [MY_TOKEN]"),
            "--",
            "echo is $MY_TOKEN; printf '1%%\\r2%%'; until [ -e /tmp/seen ]; do sleep 0.2; done; echo ' done'");
    try (Child follower = user.start("logs", "-f", id)) {
      Patiently.until(() -> assertThat(follower.out()).contains("1%\r2%"));
    }
    inContainer(id, "touch /tmp/seen");

    user.taorun("wait", id).ok();

    assertThat(user.taorun("logs", id).ok().out()).contains("is ********\n1%\r2% done\n");
  }
}
