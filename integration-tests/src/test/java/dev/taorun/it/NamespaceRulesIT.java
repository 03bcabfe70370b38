package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.SidecarInjector;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import java.io.IOException;
import java.security.GeneralSecurityException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A namespace with a quota, a LimitRange with ratios, and a sidecar that never ends in each pod.
 */
class NamespaceRulesIT extends WithBucket {
  /** The sidecar ignores SIGTERM, so each pod takes this long to go. */
  private static final String SHORT_GRACE = "options: {kubernetes: {grace_period: 6s}}\n";

  private SidecarInjector injector;

  @BeforeEach
  void imposeRules() throws IOException, GeneralSecurityException {
    create(
        """
        apiVersion: v1
        kind: LimitRange
        metadata: {name: ratios}
        spec:
          limits:
            - type: Container
              default: {cpu: 800m, memory: 64Mi}
              defaultRequest: {cpu: 200m, memory: 32Mi}
              maxLimitRequestRatio: {cpu: 4, memory: 2}
        """);
    quota("{limits.cpu: 8, limits.memory: 4Gi, pods: 4, services: 2, secrets: 4, configmaps: 4}");
    injector = injectSidecars();
  }

  @AfterEach
  void stopInjecting() {
    if (injector != null) {
      injector.close();
    }
  }

  /** The user id is one that OpenShift might choose, for which neither image has an account. */
  @Test
  void aJobCompletesInGuaranteedPodsUnderAnArbitraryUserId() {
    String id =
        user.submit(
            job(
                """
                num_nodes: 2
                cpu: 200m
                memory: 64Mi
                outputs: [/results/]
                options: {kubernetes: {grace_period: 6s, pod_patch: {spec: {securityContext: {runAsUser: 1000680000}}}}}
                command: touch ~/.cache && echo $(id -u) $USER | tee /results/who
                """));
    assertThat(kubectl("get", "pod", pod(id, 1), "-o", "jsonpath={.status.qosClass}").ok().out())
        .isEqualTo("Guaranteed");

    user.taorun("wait", id).ok();

    awaitNothingRunning();
    assertThat(get(result(id, "results/who"))).isEqualTo("1000680000 taorun\n");
    assertThat(user.elsewhere().state(id)).isEqualTo("Complete");
    assertThat(user.elsewhere().taorun("logs", id).ok().out()).contains("[rank 1] 1000680000");
    assertThat(user.elsewhere().taorun("cancel", id).ok().out()).contains("Complete");
  }

  @Test
  void aFailedRankEndsItsPeerAndIsBlamedOnEveryMachine() {
    String id =
        user.submit(
            job(
                SHORT_GRACE
                    + "num_nodes: 2\n"
                    + "command: '[ $TAORUN_RANK = 0 ] && sleep 600; echo no such layer; exit 7'"));

    user.taorun("wait", id).exits(1);

    awaitNothingRunning();
    assertThat(user.taorun("logs", id).ok().out()).contains("[rank 1] no such layer");
    assertThat(user.status(id).path("message").asText()).contains("Rank 1 exited with code 7");
    assertThat(user.elsewhere().status(id).path("message").asText())
        .contains("Rank 1 exited with code 7");
  }

  @Tag("slow")
  @Test
  void aCancelRemovesEverything() {
    String id = user.submit(job(SHORT_GRACE + "num_nodes: 2\ncommand: echo training; sleep 600"));
    user.awaitLog(id, "training");

    assertThat(user.taorun("cancel", id).ok().out()).contains("Canceled");

    Patiently.until(() -> assertThat(objects()).isEmpty());
    awaitNothingRunning();
    assertThat(user.state(id)).isEqualTo("Canceled");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"cancel", "list"})
  void theFirstClientThatSeesTheEndStopsTheJob(String command) {
    String id = user.submit(job(SHORT_GRACE + "command: 'true'"));
    String exitCode = "jsonpath={.items[*].status.containerStatuses[*].state.terminated.exitCode}";
    Patiently.until(
        () -> assertThat(kubectl("get", "pods", "-o", exitCode).ok().out()).isEqualTo("0"));
    User other = user.elsewhere();

    assertThat((command.equals("list") ? other.taorun(command) : other.taorun(command, id)).out())
        .contains("Complete");

    awaitNothingRunning();
    assertThat(user.state(id)).isEqualTo("Complete");
  }

  @Tag("slow")
  @Test
  void aKillUnderTheDefaultLimitSaysWhoseLimitItWas() {
    String id =
        user.submit(job(SHORT_GRACE + "command: text=x; while :; do text=$text$text; done"));

    user.taorun("wait", id).exits(1);

    awaitNothingRunning();
    for (User asker : new User[] {user, user.elsewhere()}) {
      assertThat(asker.explain(id).toString())
          .contains("ERR_PROGRAM", "64Mi that the namespace's LimitRange sets by default");
    }
  }

  @Tag("slow")
  @Test
  void aJobWithRetriesOutlivesAnEvictionAndThenFailsForGood() {
    String id =
        user.submit(
            job(
                SHORT_GRACE
                    + """
                    num_nodes: 2
                    retries: 2
                    command: '[ $TAORUN_ATTEMPT$TAORUN_RANK = 21 ] && exit 7; echo training; sleep 600'
                    """));
    user.awaitLog(id, "[rank 0] training", "[rank 1] training");

    evict(id, 0);
    JsonNode status = user.taorun("wait", id, "-o", "json").exits(1).json();

    assertThat(status.path("attempt").asInt()).isEqualTo(2);
    awaitNothingRunning();
    assertThat(user.elsewhere().status(id).path("message").asText())
        .contains("Rank 1 exited with code 7");
  }

  /** Only kubectl is used here, so that no further client can do what the first should have. */
  private void awaitNothingRunning() {
    Patiently.until(
        () -> {
          assertThat(objects()).noneMatch(name -> name.startsWith("pod/"));
          assertThat(kubectl("get", "jobs", "-o", "json").ok().json().path("items"))
              .allMatch(job -> job.at("/status/conditions").toString().contains("\"Failed\""));
          JsonNode quota = kubectl("get", "quota", "quota", "-o", "json").ok().json();
          assertThat(quota.at("/status/used/limits.cpu").asText()).isEqualTo("0");
        });
  }
}
