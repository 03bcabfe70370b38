package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.ApiGate;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import java.io.IOException;
import java.security.GeneralSecurityException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests a cancel that races with the job's creation or completion. An {@link ApiGate} holds
 * requests back, so that each test decides which side wins.
 */
class CancelRacesIT extends OnCluster {
  private static final String ENDS_WHEN_TOLD =
      "command: until [ -e /tmp/go ]; do sleep 0.1; done\n";

  private ApiGate gate;
  private User gated;

  @BeforeEach
  void connect() throws IOException, GeneralSecurityException {
    String login = "token: " + tokenWithRole("admin");
    gate = openGate();
    gated = withKubeconfig(gate.clusterKeys(), login);
    user = withKubeconfig(realCluster(), login);
  }

  @AfterEach
  void disconnect() throws IOException {
    if (gate != null) {
      gate.close();
    }
  }

  /** When the job has no results and no keys, the submit creates only the Kubernetes Job. */
  @ParameterizedTest(name = "with results: {0}")
  @ValueSource(booleans = {false, true})
  void aJobThatIsCanceledBeforeItsCreationNeverHasAPod(boolean withResults) {
    ApiGate.Hold creation = gate.hold("POST /jobs");
    User submitter = withResults ? gated : gated.without("ACCESS_KEY", "SECRET_KEY");
    String id;
    try (Child submit =
        submitter.start("submit", job("command: sleep 600\nkeep_logs: " + withResults))) {
      creation.awaitRequest();
      id = user.onlyRecordedJob();
      assertThat(user.taorun("cancel", id).ok().out()).contains("Canceled");

      // If the Job could start a pod, it would do so while its deletion waits.
      ApiGate.Hold deletion = gate.hold("DELETE .*");
      creation.release();
      deletion.awaitRequest();
      assertThat(kubectl("get", "job", id, "-o", "jsonpath={.spec.suspend}").ok().out())
          .isEqualTo("true");
      deletion.release();
      assertCanceledDuring(submit.finish(), id);
    }

    Patiently.until(() -> assertThat(objects()).isEmpty());
    assertThat(kubectl("get", "events").ok().out()).doesNotContain("SuccessfulCreate");
    assertThat(user.state(id)).isEqualTo("Canceled");
    if (withResults) {
      assertThat(user.elsewhere().state(id)).isEqualTo("Canceled");
    }
  }

  @ParameterizedTest(name = "from another machine: {0}")
  @ValueSource(booleans = {false, true})
  void aHalfSubmittedJobIsCanceledForGood(boolean fromElsewhere) {
    ApiGate.Hold release = gate.hold("PATCH .*");
    String id;
    try (Child submit = gated.start("submit", job("command: sleep 600\nkeep_logs: true"))) {
      release.awaitRequest();
      id = user.onlyRecordedJob();
      assertThat((fromElsewhere ? user.elsewhere() : user).taorun("cancel", id).ok().out())
          .contains("Canceled");
      Patiently.until(() -> assertThat(objects()).isEmpty());

      release.release();
      assertCanceledDuring(submit.finish(), id);
    }

    assertThat(objects()).isEmpty();
    assertThat(user.state(id)).isEqualTo("Canceled");
    assertThat(user.elsewhere().state(id)).isEqualTo("Canceled");
  }

  /** The job stores nothing, so its Job is the only evidence that another machine can have. */
  @ParameterizedTest(name = "before the cancel's {0}")
  @ValueSource(strings = {"PATCH", "DELETE"})
  void aJobThatCompletesDuringTheCancelStaysComplete(String step) {
    String id = user.submit(job(ENDS_WHEN_TOLD));
    ApiGate.Hold hold = gate.hold(step + " .*");
    try (Child cancel = gated.start("cancel", id)) {
      hold.awaitRequest();
      inContainer(id, "touch /tmp/go");
      kubectl("wait", "job/" + id, "--for", "condition=Complete", "--timeout", "3m").ok();

      hold.release();
      assertThat(cancel.finish().ok().out()).contains("Complete");
    }

    assertThat(user.elsewhere().state(id)).isEqualTo("Complete");
    kubectl("delete", "job", id).ok();
    assertThat(user.state(id)).isEqualTo("Complete");
  }

  /** The command freezes the runner of its own pod, so the last upload waits for the test. */
  @Tag("slow")
  @Test
  void aCancelDuringTheLastUploadLeavesTheJobCompleteOnEveryMachine() {
    String id =
        user.submit(
            job(
                """
                outputs: [/results/]
                options: {kubernetes: {pod_patch: {spec: {shareProcessNamespace: true}}}}
                command: |
                  echo weights >/results/model
                  for process in /proc/[0-9]*; do
                    [ "$(cat $process/comm)" != java ] || echo ${process#/proc/} >/tmp/runner
                  done
                  kill -STOP $(cat /tmp/runner)
                """));
    // With this file, the wrapper asks for the last upload.
    inContainer(id, "test -s /taorun/scratch/control/exit");

    user.taorun("cancel", id).ok();
    kubectl("wait", "pod/" + pod(id, 0), "--for", "jsonpath={.metadata.deletionTimestamp}").ok();
    User onlooker = user.elsewhere();
    assertThat(onlooker.state(id)).isEqualTo("Canceled");
    kubectl("exec", pod(id, 0), "-c", "main", "--", "bash", "-c", "kill -CONT $(</tmp/runner)");
    Patiently.until(() -> assertThat(objects()).isEmpty());

    assertThat(user.taorun("list").ok().out()).contains("Complete");
    assertThat(onlooker.state(id)).isEqualTo("Complete");
    assertThat(user.elsewhere().state(id)).isEqualTo("Complete");
  }

  private static void assertCanceledDuring(Run submit, String id) {
    assertThat(submit.ok().lines()).containsExactly(id);
    assertThat(submit.err()).contains("was canceled while it was being submitted");
  }
}
