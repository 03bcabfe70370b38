package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.WithBucket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that hang, and jobs that only look as if they did. */
class StallsIT extends WithBucket {
  private String local(String keys) {
    return job(
        "platform: local\nresults_root: file://" + user.home().resolve("store") + "\n" + keys);
  }

  @Test
  void everyPythonProcessPrintsItsStackAndTheRankThatDiffersIsNamed() {
    user.write(
        "code/hang.py",
        """
        import os, signal, subprocess, sys, time
        signal.signal(signal.SIGTERM, lambda *_: None)
        def with_the_others():
            time.sleep(600)
        def alone():
            time.sleep(600)
        print("started")
        alone() if os.environ["TAORUN_RANK"] == "2" else with_the_others()
        """);
    String id =
        user.submit(
            local("num_nodes: 3\nworkdir: code\nstall_timeout: 3s"),
            "--",
            "python3 hang.py; echo went on");

    assertThat(user.taorun("wait", id).exits(1).out())
        .contains("Stalled: no rank printed or changed an output for 3s");

    JsonNode analysis = user.explain(id);
    assertThat(analysis.path("root_cause_rank").asInt()).as(analysis.toString()).isEqualTo(2);
    assertThat(analysis.path("suggestion").asText())
        .containsPattern("Rank 2 stood in alone \\(.*hang.py, line 6\\)")
        .containsPattern("Ranks 0-1 stood in with_the_others \\(.*hang.py, line 4\\)");
    assertThat(user.taorun("logs", id).ok().out()).doesNotContain("went on");
  }

  @Test
  void aJobIsNotStalledWhileAnyRankPrintsOrWritesOrReports() {
    String script =
        """
        for turn in 'echo tick' 'date +%N >results/file' 'echo {\\\\"a\\\\": 1} >>$TAORUN_METRICS'; do
          for i in 1 2 3 4 5 6 7 8; do [ $TAORUN_RANK = 1 ] && eval "$turn"; sleep 1; done
        done""";

    user.taorun("run", local("num_nodes: 2\noutputs: [results/]\nstall_timeout: 3s"), "--", script)
        .ok();
  }

  @Tag("slow")
  @Test
  void aStallUsesARetryAndTheLastOneEndsTheJob() {
    String id =
        user.submit(
            job("num_nodes: 2\nretries: 1\nstall_timeout: 2s\noutputs: [/results/]"),
            "--",
            "echo $TAORUN_ATTEMPT >>/results/attempts; sleep 600");

    JsonNode end = user.taorun("wait", id, "-o", "json").exits(1).json();

    assertThat(end.path("message").asText()).contains("Stalled");
    assertThat(end.path("lost_attempts")).singleElement().asString().contains("Stalled");
    assertThat(get(result(id, "results/attempts"))).isEqualTo("1\n2\n");
    assertThat(user.explain(id).path("suggestion").asText())
        .contains("The job stalled", "Ranks 0-1 left no Python stack");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"time.sleep(600)", "dist.barrier()"})
  void aRankThatSkipsAnAllReduceEndsTheJob(String instead) {
    user.write(
        "code/train.py",
        """
        import time, torch, torch.distributed as dist
        dist.init_process_group("gloo")
        model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 1))
        for step in range(5):
            model(torch.ones(4)).sum().backward()
            open("trains", "w")
        if dist.get_rank() == 0:
            dist.all_reduce(torch.ones(1))
        INSTEAD
        """
            .replace("INSTEAD", instead));
    String id =
        user.submit(
            job(
                "image: "
                    + cluster.image(TestCluster.Image.TORCH)
                    + "\nnum_nodes: 2\nworkdir: code\nstall_timeout: 20s"),
            "--",
            // On a busy machine, importing PyTorch can take longer than the timeout.
            "until [ -e trains ]; do echo starting; sleep 5; done & torchrun train.py");

    assertThat(user.taorun("wait", id).exits(1).out()).contains("Stalled");

    Patiently.until(
        () ->
            assertThat(user.explain(id).path("suggestion").asText())
                .containsPattern("Rank 0 stood in all_reduce [^R]*train.py, line 8\\)")
                .containsPattern("Rank 1 stood in [^R]*train.py, line 9\\)"));
    assertThat(user.taorun("logs", id, "--rank", "1").ok().out())
        .as("torchrun's own stack")
        .contains("elastic/agent/server/api.py");
  }

  @Tag("slow")
  @Test
  void theStatusOfASilentJobSaysWhenItLastPrinted() {
    String silent = user.submit(job(""), "--", "echo once; sleep 600");
    String talking = user.submit(job(""), "--", "while echo again; do sleep 5; done");

    user.awaitMessage(silent, "It last printed 1m ago");

    assertThat(user.status(talking).path("message").asText()).isEqualTo("The command is running");
  }
}
