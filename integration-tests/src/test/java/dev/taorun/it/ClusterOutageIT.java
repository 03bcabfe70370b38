package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.ScriptCluster;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("stops parts of the cluster")
class ClusterOutageIT extends OnCluster {
  @BeforeEach
  void canBeStopped() {
    assumeScriptCluster();
  }

  @Test
  void aFollowAndAWaitOutliveARestartOfTheApiServer() {
    String id =
        user.submit(job(""), "--", "for n in $(seq 500); do echo $n; echo same; sleep 0.05; done");
    try (Child follow = user.start("logs", "-f", id);
        Child wait = user.elsewhere().start("wait", id)) {
      Patiently.until(() -> assertThat(follow.out()).contains("\n100\n"));

      ScriptCluster.script("stop", "api").ok();
      try {
        Patiently.until(() -> assertThat(wait.err()).contains("Lost contact"));
      } finally {
        ScriptCluster.script("start", "api").ok();
      }

      assertThat(follow.finish().ok().lines())
          .isEqualTo(
              IntStream.rangeClosed(1, 500)
                  .boxed()
                  .flatMap(n -> Stream.of(n.toString(), "same"))
                  .toList());
      assertThat(wait.finish().ok().out()).contains("Complete");
    }
  }

  @Test
  @Tag("slow")
  void aDeadNodeIsToldAtOnceAndIsTheInfrastructuresFault() {
    String onNode1 = job("node_selector: {gpu-type: a100}\ncommand: echo training; sleep 600");
    String waiting = user.submit(onNode1);
    String evicted =
        createChanged(
            onNode1,
            "\"restartPolicy\"",
            "\"tolerations\":[{\"key\":\"node.kubernetes.io/unreachable\",\"operator\":\"Exists\",\"effect\":\"NoExecute\",\"tolerationSeconds\":1}],\"restartPolicy\"");
    user.awaitLog(waiting, "training");
    user.awaitLog(evicted, "training");

    ScriptCluster.script("stop", "node1").ok();
    try {
      user.awaitMessage(waiting, "NodeNotReady", "node1");
      assertThat(user.explain(waiting).toString())
          .contains("ERR_INFRA", "Node node1 has stopped answering");
      user.taorun("wait", evicted).exits(1);
      assertThat(user.explain(evicted).toString()).contains("ERR_INFRA", "Node node1 was lost");
    } finally {
      ScriptCluster.script("start", "node1").ok();
    }

    user.taorun("wait", waiting).exits(1);
    assertThat(user.explain(waiting).toString()).contains("ERR_INFRA", "node1");
  }
}
