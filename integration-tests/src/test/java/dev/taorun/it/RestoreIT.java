package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.taorun.it.harness.LocalOutputs;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests which files a resume and a download get back, with real runners on this machine. */
class RestoreIT extends LocalOutputs {
  private static final String TREE = "find . -type f | sort | xargs grep -H . || :";

  /** Both ranks write a shard of each step, and rank 0 marks it and keeps two steps. */
  private static final String SHARDED =
      """
      for step in 1 2 3 4 5; do
        mkdir step_$step; echo $step >step_$step/shard$rank; meet saved$step
        if [ $rank = 0 ]; then echo $step >step_$step/done; rm -rf step_$((step - 2)); fi
        [ $step != 1 ] || { stored step_1/shard$rank; meet stored; }
        sleep 0.1
      done
      echo rank$rank >both
      """;

  @Test
  void filesComeBackAsTheJobLeftThem() {
    String id =
        submit(
            "",
            """
            echo old >ck; echo AAAA >same; touch -d 2020-01-01 same; echo 1 >gone; mkdir was; echo 1 >was/folder
            stored ck; stored same; stored gone; stored was/folder
            rm -r ck gone was; mkdir ck empty; echo new >ck/shard0; echo file >was
            echo BBBB >same; touch -d 2020-01-01 same
            echo : >run.sh; chmod 755 run.sh; touch -d 2021-01-01 run.sh; touch -d 2022-01-01 ck; mkfifo pipe
            """);
    user.taorun("wait", id).ok();
    String look =
        "cat ck/shard0 same was; date -r same +%Y; date -r ck +%Y; ./run.sh && ls -A empty && ls -tr | head -n 3";
    List<String> expected = List.of("new", "BBBB", "file", "2020", "2022", "same", "run.sh", "ck");

    assertThat(results(id))
        .containsOnly(
            entry("results/ck/shard0", false),
            entry("results/gone", true),
            entry("results/run.sh", false),
            entry("results/same", false),
            entry("results/was", false));
    assertThat(afterResume(id, 0, "[ ! -e gone ] && " + look)).isEqualTo(expected);
    assertThat(user.bash("taorun download " + id + " out; cd out/results; " + look).ok().lines())
        .isEqualTo(expected);
  }

  @Test
  void aLogIsStoredInEveryPassWhileItGrows() {
    String id =
        submit(
            "",
            """
            head -c 20000000 /dev/urandom >metrics.jsonl; head -c 2000000 /dev/urandom >events
            while :; do echo step >>metrics.jsonl; echo step; sleep 0.05; done >>events &
            for name in metrics.jsonl events metrics.jsonl events; do
              size=$(wc -c <$name); until [ "$(wc -c <$mine/$name)" -gt $size ]; do sleep 0.1; done 2>/dev/null
            done
            kill $!
            """);

    user.taorun("wait", id, "--timeout", "2m").ok();
  }

  @Test
  void everyRankGetsTheShardsOfTheCheckpointsThatWereKept() {
    String id = submit("num_nodes: 2", SHARDED);
    user.taorun("wait", id).ok();
    List<String> all =
        List.of(
            "./both:rank0",
            "./step_4/done:4",
            "./step_4/shard0:4",
            "./step_4/shard1:4",
            "./step_5/done:5",
            "./step_5/shard0:5",
            "./step_5/shard1:5");

    String resumed = resume(id, TREE);

    assertThat(user.taorun("logs", resumed, "--rank", "1").ok().commandLines()).isEqualTo(all);
    assertThat(
            user.bash("taorun download " + resumed + " out --merge; cd out/results; " + TREE)
                .ok()
                .lines())
        .isEqualTo(all);
    assertThat(results(resumed).keySet())
        .as("each rank stores only what it wrote")
        .filteredOn(path -> path.contains("shard1") || path.startsWith("rank-1/"))
        .containsExactly("rank-1/results/step_4/shard1", "rank-1/results/step_5/shard1");
    assertThat(results(id))
        .contains(
            entry("results/step_1/shard0", true),
            entry("rank-1/results/step_1/shard1", true),
            entry("rank-1/results/step_3/shard1", true),
            entry("rank-1/results/step_4/shard1", false));
    String some = "cat both; ls step_5";
    assertThat(afterResume(id, 1, some, "--set", "restore=own"))
        .containsExactly("rank1", "done", "shard0", "shard1");
    assertThat(afterResume(id, 1, some, "--set", "restore=rank0"))
        .containsExactly("rank0", "done", "shard0");
  }

  @Test
  void pruningLeavesOnlyWhatTheJobKept() {
    String id =
        submit(
            "num_nodes: 2\nprune_outputs: true",
            SHARDED + "stored both; meet end; echo again >both");
    user.taorun("wait", id).ok();

    assertThat(results(id).keySet())
        .hasSize(8)
        .allMatch(path -> path.matches(".*(both|step_[45]/.*)"));
    assertThat(
            user.bash("find " + stored(id, ".taorun") + " -path '*/held/*' -type f").ok().lines())
        .isEmpty();
  }

  @Test
  void shardsMoveWithTheFolderThatRankZeroRenames() {
    String id =
        submit(
            "num_nodes: 2",
            "mkdir draft; echo $rank >draft/shard$rank; sleep 0.5; meet saved; [ $rank = 1 ] || mv draft final");
    user.taorun("wait", id).ok();

    assertThat(afterResume(id, 0, TREE)).containsExactly("./final/shard0:0", "./final/shard1:1");
  }

  @Test
  void aCheckpointThatOneRankDidNotStoreLeavesTheOneBefore() {
    String id =
        submit(
            "num_nodes: 2",
            """
            mkdir ckpt; echo 1 >ckpt/shard$rank; [ $rank = 1 ] || echo 1 >ckpt/done
            stored ckpt/shard$rank; meet first; passes 2; meet second
            if [ $rank = 0 ]; then echo 2 >ckpt/shard0; echo 2 >ckpt/done; stored ckpt/done; passes 2; exit 1; fi
            { echo 2; sleep 600; } >ckpt/shard1
            """);
    user.taorun("wait", id).exits(1);

    assertThat(stored(id, "results/ckpt/done")).hasContent("2");
    assertThat(afterResume(id, 1, TREE))
        .containsExactly("./ckpt/done:1", "./ckpt/shard0:1", "./ckpt/shard1:1");
  }

  @Test
  void whatAResumedJobDeletesStaysDeletedAndAFreshStartIsNoticed() {
    String first = submit("", "echo 8 >epoch_8.pth; echo 9 >epoch_9.pth");
    user.taorun("wait", first).ok();

    String second = resume(first, "rm epoch_8.pth; echo 0 >epoch_0.pth");

    assertThat(user.taorun("logs", second).ok().out())
        .contains(
            "the training has started over",
            "epoch_9.pth was restored, but the command did not load it");
    assertThat(afterResume(second, 0, "ls")).containsExactly("epoch_0.pth", "epoch_9.pth");
  }

  @Test
  void namesThatAreNotUtf8CostOnlyThemselves() {
    String id =
        submit("", "echo one >$(printf 'a\\351'); echo two >$(printf 'a\\350'); echo fine >good");

    assertThat(user.taorun("wait", id).exits(1).out())
        .contains("incomplete", "results/a%E8 (its name is not UTF-8)", "results/a%E9");

    assertThat(results(id)).containsOnlyKeys("results/good");
    assertThat(user.taorun("logs", id).ok().out()).contains("left out: results/a%E9");
  }
}
