package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.ApiGate;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KilledClientIT extends OnCluster {
  /**
   * A submit makes five changes: it creates the Job, the Service, the Secret and the ConfigMap, and
   * then releases the Job. The client is killed before each in turn.
   */
  @ParameterizedTest(name = "before change {0}")
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void aClientThatIsKilledHoldsNoGpuAndLeavesAReadableHistory(int step) throws Exception {
    AtomicInteger changes = new AtomicInteger();
    String login = "token: " + tokenWithRole("admin");
    try (ApiGate gate = openGate()) {
      ApiGate.Hold hold =
          gate.hold(request -> !request.startsWith("GET ") && changes.incrementAndGet() >= step);
      try (Child submit =
          withKubeconfig(gate.clusterKeys(), login)
              .start(
                  "submit",
                  job("num_nodes: 2\ngpu_count: 1\nkeep_logs: true\ncommand: sleep 600"))) {
        hold.awaitRequest();
        submit.kill();
      }
    }

    user = withKubeconfig(realCluster(), login);
    String id = user.onlyRecordedJob();
    assertThat(user.taorun("status", id).ok().out())
        .contains(step == 1 ? "Unknown" : "submit is not finished");
    assertThat(user.taorun("doctor").ok().out().contains("taorun cancel " + id))
        .isEqualTo(step > 1);
    assertThat(objects()).noneMatch(name -> name.startsWith("pod/"));
    assertThat(user.taorun("cancel", id).ok().out()).contains("Canceled");
    Patiently.until(() -> assertThat(objects()).isEmpty());
  }
}
