package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Run;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class LifecycleIT extends OnCluster {
  @Test
  void aLateFailureOfOneRankIsAnErrorFromAnyMachine() {
    String id =
        user.submit(job("num_nodes: 2\ncommand: '[ $NODE_RANK = 0 ] || { sleep 8; exit 5; }'"));
    Set<String> seen = new HashSet<>();

    Patiently.until(
        () -> {
          seen.add(user.elsewhere().state(id));
          assertThat(seen).contains("Error");
        });

    assertThat(seen).isSubsetOf("Pending", "Running", "Error");
    assertThat(user.taorun("wait", id).exits(1).out()).contains("Rank 1 exited with code 5");
    assertThat(user.taorun("replicas", id, "-o", "json").json().findValuesAsText("phase"))
        .containsExactly("Succeeded", "Failed");
  }

  @Test
  void anUnschedulableJobIsPendingAndSaysWhy() {
    String id = user.submit(job("command: 'true'\nnode_selector: {gpu-type: none}"));

    user.awaitMessage(id, "Unschedulable", "selector");

    assertThat(user.state(id)).isEqualTo("Pending");
    assertThat(
            user.taorun("replicas", id, "-o", "json")
                .json()
                .at("/0/status/readiness_issue/reason")
                .asText())
        .isEqualTo("Unschedulable");
    user.taorun("wait", id, "--timeout", "1s").exits(124);
  }

  /**
   * The training is a grandchild of the wrapper, and can save a checkpoint only if the signal
   * reaches it. The signal must be SIGTERM, because TAO reports SIGINT as a success.
   */
  @Test
  void aCancelSignalsTheWholeGroupAndLeavesNothing() {
    String id =
        user.submit(
            job(
                """
            num_nodes: 2
            secrets: {A_TOKEN: some-value}
            command: |
              bash -c 'trap "echo interrupted" INT; trap "sleep 1; echo checkpoint; exit" TERM; echo training; sleep 600 & wait'
              echo uploading
              # %s
            """
                    .formatted("x".repeat(100_000))));
    user.awaitLog(id, "[rank 0] training", "[rank 1] training");
    assertThat(objects())
        .extracting(name -> name.replaceFirst("[./].*", ""))
        .contains("job", "pod", "service", "secret", "configmap");

    try (Child follower = user.elsewhere().start("logs", "-f", id)) {
      Patiently.until(
          () -> assertThat(follower.out()).contains("[rank 0] training", "[rank 1] training"));
      user.taorun("cancel", id).ok();

      Run followed = follower.finish().ok();
      assertThat(followed.out())
          .contains("[rank 0] checkpoint", "[rank 1] checkpoint")
          .doesNotContain("interrupted");
      assertThat(followed.err()).contains("Canceled");
    }
    assertThat(user.state(id)).isEqualTo("Canceled");
    Patiently.until(() -> assertThat(objects()).isEmpty());
    assertThat(user.taorun("cancel", id).ok().out()).contains("Canceled");
    assertThat(user.taorun("logs", id).ok().out()).contains("[rank 1] training");
  }

  /** Ranks that kept running after a peer's failure would hold their GPUs for nothing. */
  @Test
  void aFailedRankStopsTheOthersAndTheirLogsAreSaved() {
    String file =
        job(
            "num_nodes: 2\ncommand: 'echo hello from $NODE_RANK; [ $NODE_RANK = 0 ] && sleep 600; sleep 5; exit 1'");
    String id = user.submit(file);

    assertThat(user.taorun("wait", id).exits(1).out()).contains("Rank 1 exited with code 1");

    Patiently.until(
        () -> assertThat(objects()).noneMatch(name -> name.startsWith("pod/" + id + "-0")));
    Run logs = user.taorun("logs", id).ok();
    assertThat(logs.lines()).contains("[rank 0] hello from 0", "[rank 1] hello from 1");
    assertThat(logs.err()).contains("Rank 0", "history");
  }

  /**
   * Kubernetes deletes a finished Job and its logs after the TTL, perhaps before anyone has looked.
   */
  @Test
  void theOutcomeAndTheLogTailOutliveTheJob() {
    String watched = user.submit(job("command: seq 300"));
    String unwatched = user.submit(job("command: 'true'\noptions: {kubernetes: {ttl: 1s}}"));
    user.taorun("wait", watched).ok();
    kubectl("patch", "job", watched, "-p", "{\"spec\":{\"ttlSecondsAfterFinished\":1}}").ok();
    Patiently.until(() -> assertThat(objects()).isEmpty());

    assertThat(user.taorun("cancel", watched).ok().out()).contains("Complete");
    Run logs = user.taorun("logs", watched).ok();
    assertThat(logs.lines()).hasSize(200).endsWith("300");
    assertThat(logs.err()).contains("cut");
    assertThat(user.taorun("wait", unwatched).exits(1).out()).contains("Unknown");
    user.elsewhere().taorun("status", watched).exits(4);
  }

  /**
   * A service mesh adds a proxy container that never exits, so the Job never completes. The test
   * adds such a container itself.
   */
  @Test
  void theOutcomeAndTheLogAreThoseOfOurContainer() {

    String proxy =
        "{\"name\":\"a-proxy\",\"image\":\""
            + base
            + "\",\"command\":[\"timeout\",\"300\",\"sleep\",\"300\"]},";
    String id =
        createChanged(job("command: echo trained"), "\"containers\":[", "\"containers\":[" + proxy);

    user.taorun("wait", id).ok();

    assertThat(user.taorun("logs", id).ok().lines()).containsExactly("trained");
    assertThat(kubectl("get", "pod", "-l", "sidecar.istio.io/inject=false", "-o", "name").lines())
        .hasSize(1);
  }

  @Test
  void aPodThatIsDeletedIsAnErrorEvenIfItsCommandExitsZero() {
    String id = user.submit(job("command: trap 'exit 0' TERM; echo training; sleep 600 & wait"));
    user.awaitLog(id, "training");

    kubectl("delete", "pod", pod(id, 0), "--wait=false").ok();

    assertThat(user.taorun("wait", id).exits(1).out()).contains("Error");
    Patiently.until(() -> assertThat(objects()).noneMatch(name -> name.startsWith("pod/")));
    assertThat(user.elsewhere().taorun("explain", id).ok().out())
        .contains("ERR_INFRA", "rank 0", "deleted or evicted");
  }

  @Test
  void logsAndListTakeFilters() {
    String id =
        user.submit(
            job(
                "num_nodes: 2\nlauncher: none\nlabels: {sweep: a}\ncommand: seq 1${JOB_COMPLETION_INDEX}"));
    String other = user.submit(job("command: exit 3"));
    user.taorun("wait", id).ok();
    user.taorun("wait", other).exits(1);

    assertThat(user.taorun("logs", id, "--tail", "1").ok().lines())
        .containsExactly("[rank 0] 10", "[rank 1] 11");
    assertThat(user.taorun("logs", id, "--rank", "1", "--tail", "2").ok().lines())
        .containsExactly("10", "11");
    user.taorun("logs", id, "--rank", "2").exits(2);
    assertThat(
            user.elsewhere()
                .taorun("list", "-l", "sweep=a", "-o", "json")
                .ok()
                .json()
                .findValuesAsText("job_id"))
        .containsExactly(id);
    assertThat(
            user.taorun("list", "--status", "Error", "-o", "json")
                .ok()
                .json()
                .findValuesAsText("job_id"))
        .containsExactly(other);
  }

  @Test
  void leavingRunDetachesFromTheJob() {
    try (Child run = user.start("run", job("command: echo training; sleep 600"))) {
      Patiently.until(() -> assertThat(run.out()).contains("training"));
      run.terminate();

      Matcher hint = Pattern.compile("taorun cancel (\\S+)").matcher(run.finish().err());
      assertThat(hint.find()).isTrue();
      assertThat(user.state(hint.group(1))).isEqualTo("Running");
    }
  }

  @Test
  void someoneElsesJobIsNotOurs() {
    kubectl("create", "job", "backup", "--image", base, "--", "true").ok();

    user.taorun("cancel", "backup").exits(4);

    assertThat(objects()).contains("job.batch/backup");
  }
}
