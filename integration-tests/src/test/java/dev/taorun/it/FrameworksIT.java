package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.ScriptCluster;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.WithBucket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Takes pods and nodes away from ordinary training scripts, which know nothing of taorun. Between
 * the submit and the job's end, only kubectl and the plain S3 client are used.
 */
@Tag("slow")
@Isolated("stops a node")
@Execution(ExecutionMode.SAME_THREAD)
class FrameworksIT extends WithBucket {
  private static final Path SCRIPTS =
      Product.PROJECT.resolve("integration-tests/src/test/resources/training");
  private static final String APART =
      "{spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app.kubernetes.io/managed-by: taorun}}}]}}";
  private static final int EPOCHS = 10;
  private static final int SAFE_EPOCH = 3;
  private static final Map<Script, List<String>> UNDISTURBED = new ConcurrentHashMap<>();

  enum Script {
    LIGHTNING("lightning.yaml"),
    SHARDED("sharded.yaml"),
    SHARDED_IN_PLACE(
        "sharded.yaml",
        "--set",
        "workdir=" + SCRIPTS,
        "--set",
        "command=torchrun overwriting.py sharded"),
    PLAIN_IN_PLACE(
        "sharded.yaml",
        "--set",
        "workdir=" + SCRIPTS,
        "--set",
        "command=torchrun overwriting.py plain");

    private final List<String> arguments = new ArrayList<>();

    Script(String example, String... flags) {
      arguments.add(Product.example(example));
      arguments.addAll(List.of(flags));
    }
  }

  static Stream<Arguments> losses() {
    return Stream.of(Script.values())
        .flatMap(
            script ->
                Stream.of("rank 0", "rank 1", "node1").map(victim -> Arguments.of(script, victim)));
  }

  @ParameterizedTest
  @MethodSource("losses")
  void aRetryEndsWithTheWeightsOfAnUndisturbedRun(Script script, String victim) {
    assumeScriptCluster();
    List<String> expected = undisturbed(script);
    String id = submit(script, 2);
    awaitStoredEpoch(id);

    try {
      if (victim.startsWith("rank")) {
        evictPod(podOf(id, Integer.parseInt(victim.substring("rank ".length()))));
      } else {
        assertThat(
                kubectl("get", "pods", "-l", "job-name=" + id, "-o", "jsonpath={..nodeName}").out())
            .contains("node0", victim);
        ScriptCluster.script("stop", victim).ok();
      }
      Patiently.until(() -> assertThat(sizes(result(id, ".taorun/lost/"))).isNotEmpty());
      Patiently.until(() -> assertThat(sizes(result(id, ".taorun/attempt-2/exits/"))).hasSize(2));
      user.taorun("wait", id, "--timeout", "2m").ok();
    } finally {
      if (!victim.startsWith("rank")) {
        ScriptCluster.script("start", victim).ok();
      }
    }

    JsonNode status = user.status(id);
    assertThat(status.at("/lost_attempts/0/message").asText()).contains(victim);
    assertThat(status.path("message").asText()).doesNotContain("started over");
    assertThat(startsOf(id)).hasSize(2).allMatch(epoch -> epoch >= SAFE_EPOCH && epoch < EPOCHS);
    assertThat(weightsOf(id)).isEqualTo(expected);
  }

  @ParameterizedTest
  @EnumSource
  void aResumeAfterAKillInASaveEndsWithThoseWeightsToo(Script script) {
    List<String> expected = undisturbed(script);
    String id = submit(script, 2);
    awaitStoredEpoch(id);
    int writer = script == Script.SHARDED || script == Script.SHARDED_IN_PLACE ? 1 : 0;

    kubectl(
            SCRIPTS.resolve("kill_in_a_save.py"),
            "exec",
            "-i",
            podOf(id, writer),
            "-c",
            "main",
            "--",
            "python",
            "-")
        .ok();
    user.taorun("wait", id).exits(1);
    String resumed = resume(id, "-e", "SECONDS_PER_EPOCH=0");

    assertThat(startsOf(resumed))
        .hasSize(2)
        .allMatch(epoch -> epoch > SAFE_EPOCH && epoch < EPOCHS);
    assertThat(weightsOf(resumed)).isEqualTo(expected);
  }

  @ParameterizedTest
  @EnumSource(names = {"LIGHTNING", "SHARDED"})
  void aResumeGetsOnlyTheCheckpointsThatWereKept(Script script) {
    String id = submit(script, 1);
    user.taorun("wait", id).ok();

    String resumed = resume(id, "--", "ls /results/checkpoints");

    assertThat(user.taorun("logs", resumed, "--rank", "1").ok().commandLines())
        .isEqualTo(
            script == Script.SHARDED
                ? List.of("step_0009", "step_0010")
                : List.of("epoch=8-step=18.ckpt", "epoch=9-step=20.ckpt", "last.ckpt"));
    assertThat(user.taorun("results", id, "-o", "json").ok().json().findValuesAsText("deleted"))
        .contains("true");
  }

  @Test
  void lightningWithoutAFixedFolderIsToldThatItStartedOver() {
    String id =
        submit(
            Script.LIGHTNING,
            2,
            "--",
            "sed 's/dirpath=[^,]*,//' train.py >default.py; torchrun default.py");
    awaitStoredEpoch(id);

    evictPod(podOf(id, 0));

    user.awaitMessage(id, "stopping the command, since");
    user.awaitMessage(id, "In attempt 2 the training has started over", "dirpath");
  }

  private String submit(Script script, int secondsPerEpoch, String... more) {
    List<String> arguments = new ArrayList<>(script.arguments);
    arguments.addAll(
        List.of(
            "--image",
            cluster.image(TestCluster.Image.TORCH),
            "--set",
            "sync_interval=1s",
            "--set",
            "options.kubernetes.pod_patch=" + APART,
            "-e",
            "EPOCHS=" + EPOCHS,
            "-e",
            "WIDTH=1024",
            "-e",
            "SECONDS_PER_EPOCH=" + secondsPerEpoch));
    arguments.addAll(List.of(more));
    return user.submit(arguments.toArray(String[]::new));
  }

  private String resume(String id, String... flags) {
    String resumed =
        user.taorun(Stream.concat(Stream.of("resume", id), Stream.of(flags)).toArray(String[]::new))
            .ok()
            .out()
            .strip();
    user.taorun("wait", resumed).ok();
    return resumed;
  }

  private List<String> undisturbed(Script script) {
    return UNDISTURBED.computeIfAbsent(
        script,
        unused -> {
          String id = submit(script, 0);
          user.taorun("wait", id).ok();
          assertThat(weightsOf(id)).hasSize(2);
          return weightsOf(id);
        });
  }

  /**
   * Waits until the checkpoint of {@code SAFE_EPOCH} is stored. The runner uploads the log after
   * the outputs, so a later epoch in the stored log proves that.
   */
  private void awaitStoredEpoch(String id) {
    Patiently.until(
        () ->
            assertThat(get(result(id, ".taorun/attempt-1/logs/rank-0/000000.log")))
                .contains("epoch " + (SAFE_EPOCH + 2) + "/"));
  }

  private String podOf(String id, int rank) {
    return kubectl(
            "get",
            "pods",
            "-l",
            "job-name=" + id + ",batch.kubernetes.io/job-completion-index=" + rank,
            "-o",
            "jsonpath={.items[0].metadata.name}")
        .ok()
        .out();
  }

  private List<Integer> startsOf(String id) {
    return Pattern.compile("starting after (\\d+) epochs")
        .matcher(user.taorun("logs", id).ok().out())
        .results()
        .map(start -> Integer.valueOf(start.group(1)))
        .toList();
  }

  private List<String> weightsOf(String id) {
    return user.taorun("logs", id).ok().lines().stream()
        .filter(line -> line.contains("] weights "))
        .toList();
  }
}
