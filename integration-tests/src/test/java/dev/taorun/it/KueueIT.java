package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.ApiGate;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.ScriptCluster;
import dev.taorun.it.harness.SidecarInjector;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import java.io.IOException;
import java.security.GeneralSecurityException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;

/** Jobs under Kueue's own controller and webhooks, in a queue that has two GPUs. */
@Tag("slow")
@EnabledIfEnvironmentVariable(named = KueueIT.PROGRAM_VARIABLE, matches = ".+")
@Isolated("Kueue would act on the Workloads that other tests make up")
@Execution(ExecutionMode.SAME_THREAD)
class KueueIT extends WithBucket {
  static final String PROGRAM_VARIABLE = "TAORUN_TEST_KUEUE";

  /** It saves only when it is told to stop, and finishes only from a checkpoint. */
  private static final String TRAINING =
      """
      num_nodes: 2
      gpu_count: 1
      outputs: [/results/]
      options: {kubernetes: {queue: vision}}
      command: |
        checkpoint=/results/step-$TAORUN_RANK
        if [ -e $checkpoint ]; then echo "continued from step $(cat $checkpoint)"; exit; fi
        trap 'echo $step >$checkpoint; echo "saved step $step"; exit' TERM
        for step in $(seq 3000); do [ $step != 3 ] || echo training; sleep 0.2; done
      """;

  private boolean started;

  @BeforeEach
  void startKueue() {
    assumeScriptCluster();
    ScriptCluster.script("start", "kueue", System.getenv(PROGRAM_VARIABLE)).ok();
    started = true;
    kubectl("label", "namespace", namespace, "kueue=real").ok();
    create(
        """
        apiVersion: kueue.x-k8s.io/v1beta2
        kind: ResourceFlavor
        metadata: {name: %1$s}
        ---
        apiVersion: kueue.x-k8s.io/v1beta2
        kind: ClusterQueue
        metadata: {name: %1$s}
        spec:
          namespaceSelector: {}
          preemption: {withinClusterQueue: LowerPriority}
          resourceGroups:
            - coveredResources: [nvidia.com/gpu, memory]
              flavors:
                - name: %1$s
                  resources: [{name: nvidia.com/gpu, nominalQuota: 2}, {name: memory, nominalQuota: 8Gi}]
        ---
        {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: vision}, spec: {clusterQueue: %1$s}}
        ---
        {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %1$s}, value: 100, preemptionPolicy: Never}
        """
            .formatted(namespace));
  }

  /** Kueue's objects have finalizers, so they must go while it still runs. */
  @AfterEach
  void stopKueue() {
    if (started) {
      kubectl("delete", "jobs,workloads.kueue.x-k8s.io", "--all", "--timeout=1m");
      kubectl("delete", "clusterqueue,resourceflavor,priorityclass", namespace, "--timeout=1m");
      ScriptCluster.script("stop", "kueue").ok();
    }
  }

  @Test
  void aPreemptedJobIsAdmittedAgainAndContinuesFromItsCheckpoint() {
    String id = user.submit(job(TRAINING));
    user.awaitLog(id, "[rank 0] training", "[rank 1] training");

    String urgent =
        user.submit(
            job(
                """
                gpu_count: 2
                options: {kubernetes: {queue: vision, priority_class: %s}}
                command: until [ -e /tmp/go ]; do sleep 0.2; done
                """
                    .formatted(namespace)));
    user.awaitMessage(id, "Queued: Preempted");
    Patiently.until(() -> assertThat(objects()).noneMatch(name -> name.startsWith("pod/" + id)));
    assertThat(user.state(id)).isEqualTo("Pending");
    inContainer(urgent, "touch /tmp/go");
    user.taorun("wait", urgent).ok();
    JsonNode status = user.taorun("wait", id, "-o", "json").ok().json();

    assertThat(status.path("attempt").asInt()).isEqualTo(2);
    String first = user.taorun("logs", id, "--attempt", "1").ok().out();
    String second = user.taorun("logs", id).ok().out();
    for (int rank = 0; rank < 2; rank++) {
      String folder = rank == 0 ? "" : "rank-1/";
      String step = get(result(id, folder + "results/step-" + rank));
      assertThat(first).contains("[rank " + rank + "] saved step " + step);
      assertThat(second).contains("[rank " + rank + "] continued from step " + step);
    }
  }

  @Test
  void aJobIsNotAdmittedBeforeItsSecretExists() throws IOException, GeneralSecurityException {
    String file =
        job(
            """
            gpu_count: 1
            secrets: {TOKEN: not-there-yet}
            options: {kubernetes: {queue: vision}}
            command: test -n "$TOKEN"
            """);
    try (ApiGate gate = openGate()) {
      User gated = withKubeconfig(gate.clusterKeys(), "token: " + tokenWithRole("admin"));
      ApiGate.Hold secret = gate.hold("POST /secrets");
      try (Child run = gated.start("run", file)) {
        secret.awaitRequest();
        Patiently.until(() -> assertThat(workloads()).contains("QuotaReserved"));
        assertThat(workloads()).contains("LocalQueue taorun-submit-unfinished doesn't exist");
        assertThat(objects()).noneMatch(name -> name.startsWith("pod/"));

        secret.release();
        run.finish().ok();
      }
    }
  }

  @Test
  void aJobThatASidecarOutlivesGivesItsQuotaBack() throws IOException, GeneralSecurityException {
    String file =
        job("gpu_count: 2\noptions: {kubernetes: {queue: vision, grace_period: 4s}}\ncommand: id");
    try (SidecarInjector unused = injectSidecars()) {
      user.taorun("run", file).ok();
      user.taorun("run", file).ok();

      Patiently.until(() -> assertThat(objects()).noneMatch(name -> name.startsWith("pod/")));
    }
  }

  private String workloads() {
    return kubectl("get", "workloads.kueue.x-k8s.io", "-o", "jsonpath={.items[*].status}").out();
  }
}
