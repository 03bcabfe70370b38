package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Guest;
import dev.taorun.it.harness.OnSlurm;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.User;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that lose their nodes, with no client attached. */
@Tag("slow")
@ResourceLock("slurm")
class SlurmFaultsIT extends OnSlurm {
  /** It counts to the number, one step a second, and continues from its checkpoint. */
  private String countingTo(int steps, String options, String keys) {
    return user.submit(
        slurmJob(
            JAVA + options,
            keys
                + """

        image: %s
        num_nodes: 2
        outputs: [/results/]
        sync_interval: 2s
        command: |
          step=$(cat /results/last.pth || echo 0); echo "attempt $TAORUN_ATTEMPT starts at $step"
          while ((step++ < %d)); do
            sleep 1; echo step $step
            [ $TAORUN_RANK = 1 ] || { echo $step >/results/next.tmp; mv /results/next.tmp /results/last.pth; }
          done
        """
                    .formatted(base, steps)));
  }

  private void assertContinued(String id, String loss) {
    user.taorun("wait", id).ok();
    assertThat(user.status(id).at("/lost_attempts/0/message").asText()).contains(loss);
    assertThat(user.taorun("logs", id, "--rank", "0").ok().out())
        .containsPattern("attempt [2-9] starts at [1-9]");
  }

  @Test
  void aJobLongerThanItsPartitionsLimitCompletes() {
    assertContinued(countingTo(125, ", partition: short", ""), "time limit");
  }

  @Test
  void aPreemptedJobCompletesWithoutARetry() {
    String id = countingTo(25, "", "gpu_count: 8");
    user.awaitLog(id, "step 6");

    onLoginNode("srun -p urgent -N2 --gres=gpu:8 true").ok();

    user.awaitMessage(id, "requeued");
    assertContinued(id, "preempts");
  }

  @Test
  void aSlowSaveAtAPreemptionIsStored() {
    String id =
        user.submit(
            slurmJob(
                JAVA,
                """
        image: %s
        gpu_count: 8
        outputs: [/results/]
        command: 'cat /results/* && exit; trap "seq 10 | while read; do sleep 1; echo; done; echo saved >/results/a.pth; exit" TERM; echo started; sleep 600 & wait'
        """
                    .formatted(base)));
    user.awaitLog(id, "started");

    onLoginNode("srun -p urgent -N2 --gres=gpu:8 true").ok();

    user.taorun("wait", id, "--timeout", "1m").ok();
    assertThat(user.taorun("logs", id).ok().lines()).contains("saved");
  }

  @Test
  void aCancelEndsAJobThatHangsInItsSetup() {
    String id = user.submit(slurmJob("setup: sleep 600, grace_period: 2s", "command: 'true'"));
    user.awaitMessage(id, "running");

    user.taorun("cancel", id).ok();

    Patiently.until(() -> assertThat(onLoginNode("squeue -h -n " + id).ok().out()).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"cn0", "cn1"})
  void aDeadNodeCostsARetry(String node) {
    String id = countingTo(25, "", "retries: 1");
    user.awaitLog(id, "step 6");

    whileDown(node, () -> user.awaitMessage(id, "requeued"));

    assertContinued(id, node);
  }

  @Test
  void withNoRetryADeadNodeEndsTheJobAndIsNamed() {
    String id = countingTo(600, "", "");
    user.awaitLog(id, "step 2");

    whileDown("cn1", () -> user.awaitMessage(id, "cn1"));

    assertThat(user.taorun("wait", id).exits(1).out()).contains("NodeLost", "cn1");
    assertThat(user.explain(id).path("suggestion").asText()).contains("'retries'");
  }

  @Test
  void aJobThatStoresNothingIsNotRequeuedForEver() {
    String id = user.submit(slurmJob("time_limit: 1m", "command: sleep 600"));

    assertThat(user.taorun("wait", id).exits(1).out()).contains("NoProgress", "time limit");
  }

  @Test
  void aSubmitFailsWhileTheLoginNodeIsDownAndAFollowerOutlivesIt() {
    String id =
        user.submit(slurmJob("", "command: 'for i in $(seq 30); do echo line $i; sleep 1; done'"));
    try (Child follower = user.start("logs", "-f", id)) {
      // Slurm takes up to 5 s to save a new job, and would forget it.
      Patiently.until(() -> assertThat(follower.out()).contains("line 8"));

      User other = user.elsewhere();
      whileDown(
          "login",
          () ->
              assertThat(other.taorun("submit", slurmJob("", "command: 'true'")).exits(3).err())
                  .contains("Cannot reach the login node 'login'", "refused"));

      assertThat(follower.finish().ok().lines())
          .isEqualTo(IntStream.rangeClosed(1, 30).mapToObj(i -> "line " + i).toList());
      assertThat(other.taorun("list", "-o", "json").ok().json().findValuesAsText("job_id"))
          .containsExactly(id);
    }
  }

  private static void whileDown(String host, Runnable work) {
    Guest.SLURM.script("stop", host).ok();
    try {
      work.run();
    } finally {
      Guest.SLURM.script("start", host).ok();
    }
  }
}
