package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Relay;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DoctorIT extends WithBucket {
  /** Formats each check as "STATUS name: message fix". */
  private static List<String> checks(Run run) {
    List<String> lines = new ArrayList<>();
    run.json()
        .forEach(
            check ->
                lines.add(
                    check.path("status").asText()
                        + " "
                        + check.path("name").asText()
                        + ": "
                        + check.path("message").asText()
                        + " "
                        + check.path("fix").asText()));
    return lines;
  }

  @Test
  void aSoundJobPassesAndTheProbeLeavesNothing() {
    String file =
        job(
            "num_nodes: 2\ngpu_count: 1\ninputs: {/data: '%s'}\noutputs: [/results/]\nresults_root: %s\ncommand: 'true'"
                .formatted(put(uri("a"), "a"), uri("root")));

    List<String> checks = checks(user.taorun("doctor", file, "-o", "json").ok());

    assertThat(checks)
        .allMatch(line -> line.startsWith("OK") || line.startsWith("SKIP gpu host"))
        .anyMatch(line -> line.startsWith("OK data from a rank"));
    Patiently.until(() -> assertThat(objects()).isEmpty());
    assertThat(sizes(uri("root/")).keySet()).allMatch(key -> key.startsWith(".taorun/blobs/"));
    assertThat(user.history()).isEmpty();
  }

  @Test
  void eachFaultOfAJobGetsItsLine() {
    create(
        "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny-all}, spec: {podSelector: {}, policyTypes: [Ingress]}}");
    String file =
        job(
            "num_nodes: 2\ngpu_count: 99\nimage_pull_secret: absent\nsecret_env: [WANDB_API_KEY]\ninputs: {/data: '%s'}\ncommand: 'true'"
                .formatted(uri("absent")));

    String checks = String.join("\n", checks(user.taorun("doctor", file, "-o", "json").exits(1)));

    assertThat(checks)
        .contains(
            "FAIL capacity",
            "FAIL pull secret",
            "WARN network policies: deny-all may block MASTER_PORT",
            "FAIL credentials: secret_env: WANDB_API_KEY",
            "FAIL data: inputs./data: " + uri("absent"));
  }

  @Test
  @Tag("slow")
  void aStoreThatOnlyThisMachineCanReachFailsFromThePod() throws IOException {
    URI store = URI.create(cluster.environment().get("S3_ENDPOINT_URL"));
    try (Relay relay = new Relay(store, false)) {
      Run run =
          user.with("S3_ENDPOINT_URL", "http://127.0.0.1:" + relay.port())
              .taorun("doctor", job("keep_logs: true\ncommand: 'true'"), "-o", "json");

      assertThat(String.join("\n", checks(run.exits(1))))
          .contains("OK data:", "FAIL data from a rank", "cannot be reached from the pod");
    }
  }

  @Test
  void aJobWithoutDataNeedsNoStoreAndMissingRightsAreListed() {
    User viewer =
        withKubeconfig(realCluster(), "token: " + tokenWithRole("view"))
            .without("ACCESS_KEY", "SECRET_KEY");

    String checks =
        String.join(
            "\n", checks(viewer.taorun("doctor", job("command: 'true'"), "-o", "json").exits(1)));

    assertThat(checks)
        .contains(
            "FAIL permission jobs: you may not create, patch, delete",
            "OK permission pods/log",
            "WARN gpus",
            "OK data: the job moves none");
    assertThat(user.taorun("doctor", "-n", "absent").exits(1).out())
        .contains("kubectl create namespace absent");
    assertThat(user.without("KUBECONFIG").taorun("doctor").exits(1).out())
        .contains("Could not authenticate", "install");
  }
}
