package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.LocalOutputs;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tests what the status and the log say while ranks are being stopped, and which ranks are killed.
 */
class StopsIT extends LocalOutputs {
  @Tag("slow")
  @Test
  void aRankThatDoesNothingIsKilledAndOneThatWorksIsLeftToSave() {
    String id =
        submit(
            "num_nodes: 2",
            """
            [ $rank = 1 ] && trap '' TERM && echo training && sleep 600
            trap 'for second in $(seq 25); do echo $second >>saved; sleep 1; done; exit' TERM
            echo training; sleep 600 & wait
            """);
    user.awaitLog(id, "[rank 0] training", "[rank 1] training");

    user.taorun("cancel", id).ok();

    user.awaitMessage(
        id,
        "The job was canceled",
        "stopping the command, since the rank was told to stop",
        " UTC");
    user.taorun("wait", id).exits(1);
    assertThat(user.taorun("logs", id).ok().out())
        .containsOnlyOnce("killing the command")
        .contains("[rank 1] taorun: killing the command, since it has done nothing for 20s");
    assertThat(stored(id, "results/saved")).content().hasLineCount(25);
    assertThat(user.status(id).path("message").asText()).isEqualTo("The job was canceled");
  }

  @Test
  void aFailureInOneOfTheRunnersThreadsFailsTheRank() {
    String id =
        submit(
            "",
            "until mv ../../control/census ~/census && mkdir ../../control/census; do :; done; sleep 600");

    assertThat(user.taorun("wait", id).exits(1).out())
        .contains("exited with code 74", "RunnerFailed: the runner failed", "Is a directory");
    assertThat(user.explain(id).path("err_class").asText()).isEqualTo("ERR_INFRA");
  }
}
