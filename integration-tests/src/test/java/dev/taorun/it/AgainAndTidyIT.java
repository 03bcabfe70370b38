package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Showing, repeating, picking from and deleting jobs that have ended. */
class AgainAndTidyIT extends WithBucket {
  private String finished(String keys, String script) {
    String id = user.submit(job(keys), "--", script);
    user.taorun("wait", id).ok();
    return id;
  }

  private List<String> outputOfRerun(User who, String... arguments) {
    String again =
        who.taorun(Stream.concat(Stream.of("rerun"), Stream.of(arguments)).toArray(String[]::new))
            .ok()
            .out()
            .strip();
    who.taorun("wait", again).ok();
    return who.taorun("logs", again).ok().commandLines();
  }

  private List<String> filesIn(Path folder) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      return tree.filter(Files::isRegularFile)
          .map(file -> folder.relativize(file).toString())
          .filter(name -> !name.startsWith("."))
          .toList();
    }
  }

  @Tag("slow")
  @Test
  void aRerunHasTheCodeThatTheJobRanOnAnyMachineAndRefusesOnceItIsGone() {
    user = user.with("MY_TOKEN", "very-secret-value");
    user.write("code/run.sh", "echo first $LR ${#MY_TOKEN}");
    String id =
        finished(
            "workdir: code\nkeep_logs: true\nsecret_env: [MY_TOKEN]\nenv_vars: {LR: '1', NAMESPACE: "
                + namespace
                + "}",
            "bash run.sh");
    user.write("code/run.sh", "echo second $LR");

    assertThat(outputOfRerun(user, id, "-e", "LR=2")).containsExactly("first 2 17");
    assertThat(outputOfRerun(user.elsewhere(), id)).containsExactly("first 1 17");

    String shown = user.taorun("show", id).ok().out();
    assertThat(shown).contains("MY_TOKEN").doesNotContain("very-secret-value");
    assertThat(user.taorun("run", user.write("shown.yaml", shown)).ok().commandLines())
        .containsExactly("second 1");
  }

  @Test
  void aRerunRefusesWhenTheCodeIsGone() {
    user.write("code/run.sh", "echo first");
    String id = finished("platform: local\nworkdir: code", "bash run.sh");
    user.bash("rm -r .taorun/code").ok();

    assertThat(user.taorun("rerun", id).exits(2).err())
        .contains("kept neither", "--set workdir=FOLDER");
    assertThat(outputOfRerun(user, id, "--set", "workdir=" + user.home().resolve("code")))
        .containsExactly("first");
  }

  @Test
  void ofManyCheckpointsOneIsDownloadedAndAChildGetsTheSame() throws IOException {
    String id =
        finished(
            "outputs: [/results/]",
            "cd /results; mkdir logs; echo a >logs/a.txt; for i in {1..200}; do echo $i >model_epoch_$i.pth; done");

    user.taorun("download", id, user.home().resolve("latest").toString(), "--latest").ok();
    user.taorun(
            "download",
            id,
            user.home().resolve("some").toString(),
            "--only",
            "logs",
            "--only",
            "*_19?.pth")
        .ok();

    assertThat(filesIn(user.home().resolve("latest")))
        .containsExactly("results/model_epoch_200.pth");
    assertThat(filesIn(user.home().resolve("some")))
        .hasSize(11)
        .contains("results/logs/a.txt", "results/model_epoch_190.pth");
    assertThat(
            user.taorun("download", id, user.home().resolve("none").toString(), "--only", "*.onnx")
                .exits(2)
                .err())
        .contains("matches no stored file");
    assertThat(user.home().resolve("none")).doesNotExist();
    assertThat(
            user.taorun(
                    "run", job("parent: " + id), "--", "cd /; cat \"$TAORUN_PARENT_CHECKPOINT\"")
                .ok()
                .commandLines())
        .containsExactly("200");
  }

  @Test
  void aDeleteAsksRefusesALiveJobAndKeepsToTheJobsOwnFolder() {
    String id =
        finished(
            "outputs: {/results/: null, /export/: '" + uri("export/") + "'}",
            "echo a >/results/a; echo b >/export/b");
    String neighbour = put(result(id + "x", "results/a"), "another job's");
    String live = user.submit(job(""), "--", "sleep 600");

    assertThat(user.taorun("delete", id, live, "--yes").exits(2).err()).contains(live, "Cancel it");
    user.taorun("delete", id.substring(0, id.length() - 2), "--yes").exits(4);
    assertThat(user.bash("echo n | taorun delete " + id + " --results").exits(2).err())
        .contains(
            "stored files",
            result(id, "").replaceFirst("/$", ""),
            "It leaves " + uri("export"),
            "Nothing was deleted");
    assertThat(user.taorun("delete", "--older-than", "1h", "--yes").ok().err())
        .contains("no job to delete");
    assertThat(get(result(id, "results/a"))).isEqualTo("a\n");

    assertThat(user.bash("echo y | taorun delete --older-than 0s --results").ok().out())
        .isEqualTo(id + " deleted\n");

    assertThat(sizes(result(id, ""))).isEmpty();
    assertThat(get(uri("export/b"))).isEqualTo("b\n");
    assertThat(get(neighbour)).isEqualTo("another job's");
    Patiently.until(() -> user.taorun("status", id).exits(4));
    assertThat(user.taorun("list").ok().out()).contains(live).doesNotContain(id);
  }

  @Test
  void aDeleteWithoutResultsForgetsTheJobAndLeavesItsFiles() {
    user.write("code/run.sh", "echo a >results/a");
    String id =
        finished(
            "platform: local\nworkdir: code\noutputs: [results/]\nresults_root: s3://tao/results",
            "bash run.sh");

    assertThat(
            user.taorun("delete", id, "--yes", "-o", "json").ok().json().at("/0/kept/0").asText())
        .contains(id);

    assertThat(get(result(id, "results/a"))).isEqualTo("a\n");
    assertThat(
            user.bash("find .taorun -path '*" + id + "*' -o -name run.sh -o -name '*.zip'")
                .ok()
                .out())
        .isEmpty();
  }

  @Test
  void aWaitTakesSeveralJobsByTheStartsOfTheirIds() {
    String good = user.submit(job("platform: local\nname: trial-good"), "--", "true");
    String bad = user.submit(job("platform: local\nname: trial-bad"), "--", "sleep 1; exit 3");

    JsonNode ends = user.taorun("wait", "trial-b", "trial-g", "-o", "json").exits(1).json();

    assertThat(ends)
        .extracting(end -> end.path("job_id").asText() + " " + end.path("status").asText())
        .containsExactly(bad + " Error", good + " Complete");
    assertThat(user.taorun("status", "trial").exits(2).err()).contains("starts 2 ids", good, bad);
    user.taorun("cancel", "trial-g").exits(4);
  }
}
