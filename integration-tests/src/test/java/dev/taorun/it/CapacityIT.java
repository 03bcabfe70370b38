package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("takes every GPU, and changes the nodes")
class CapacityIT extends OnCluster {
  @BeforeEach
  void twoNodes() {
    assumeScriptCluster();
  }

  private Run submit(User who, int nodes, int gpus, String keys) {
    return who.taorun(
        "submit",
        job("num_nodes: %d\ngpu_count: %d\ncommand: sleep 600\n%s".formatted(nodes, gpus, keys)));
  }

  /**
   * A cluster that scales up on demand looks too small, so the user can turn the check off. A user
   * who may not list nodes only gets a warning.
   */
  @Test
  void whatCanNeverFitIsRefusedUnlessTheCheckIsOffOrNotAllowed() {
    assertThat(submit(user, 1, 9, "").exits(3).err()).contains("needs 1 x 9 GPUs", "2 x 8 GPUs");
    submit(user, 3, 8, "").exits(3);
    submit(user, 3, 5, "").exits(3);
    assertThat(submit(user, 2, 8, "node_selector: {gpu-type: h100}").exits(3).err())
        .contains("1 not matching node_selector");
    kubectl("cordon", "node1").ok();
    try {
      assertThat(submit(user, 2, 8, "").exits(3).err()).contains("1 cordoned");
    } finally {
      kubectl("uncordon", "node1").ok();
    }
    assertThat(objects()).isEmpty();

    submit(user, 1, 9, "options: {kubernetes: {check_capacity: false}}").ok();
    assertThat(
            submit(withKubeconfig(realCluster(), "token: " + tokenWithRole("edit")), 1, 9, "")
                .ok()
                .err())
        .contains("may not list nodes");
  }

  @Test
  void busyGpusMeanPendingEvenWithSomeRanksRunning() {
    String holder = submit(user, 1, 8, "").ok().out().strip();
    Patiently.until(() -> assertThat(user.state(holder)).isEqualTo("Running"));

    String id = submit(user, 2, 8, "").ok().out().strip();

    user.awaitMessage(id, "1 of 2 ranks have started", "Insufficient nvidia.com/gpu");
    assertThat(user.state(id)).isEqualTo("Pending");
    user.taorun("cancel", id, holder).ok();
  }
}
