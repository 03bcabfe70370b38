package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.WithBucket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests what an action stores and what it starts from. The model is invented, and its actions are
 * shell scripts.
 */
class ActionsIT extends WithBucket {
  /** Like PointPillars and BEVFusion, this model does not look for a checkpoint by itself. */
  private static final String SKILL =
      """
      network_arch: wren
      spec_params:
        train: {train.resume_training_checkpoint_path: resume_model}
        export: {export.onnx_file: create_onnx_file}
        build: {build.onnx_file: parent_model}
      actions:
        train:
          command: |
            : wren train -e {config_path}; %1$s
            out=$(get results_dir | tail -n 1) from=$(get resume_training_checkpoint_path) epoch=1
            [[ -f $from && $(get resume) == true ]] && epoch=$(($(<"$from") + 1))
            mkdir -p "$out"; echo $epoch >"$out/epoch_$epoch.pth"; echo "trained epoch $epoch"
            [[ $epoch != "$HANG_AT" ]] || sleep 600
          outputs: {results_dir: {type: folder}}
        export:
          command: |
            : wren export -e {config_path}; %1$s
            file=$(get onnx_file); [[ ! -e $file ]] || exit 9
            echo wren >"${file%%/*}/labels.txt"
            [[ $FAIL_QUIETLY ]] || { echo graph >"$file"; echo weights >"$file.data"; }
          outputs: {results_dir: {type: folder}}
        build:
          command: |
            : wren build -e {config_path}; %1$s
            file=$(get onnx_file); cat "$file" "$file.data" >"$(get results_dir)/wren.engine"
          outputs: {results_dir: {type: folder}}
        convert:
          command: |
            : wren convert -e {config_path}; %1$s
            echo "$(get root): $(cat /data/raw/a) $(cat "$(get scenes)/data/one/b")"
          inputs:
            root: {type: folder, container_path: /data/raw}
            scenes: {type: folder, extract_to_parent: true}
          outputs: {results_dir: {type: folder}}
      """
          .formatted(
              "get() { sed -En \"s/^ *\\\"?$1\\\"? ?[:=] \\\"?([^\\\",]*).*/\\1/p\" {config_path}; }");

  @BeforeEach
  void inventBank() {
    String references = "bank/skills/models/wren/references/";
    user.write(references + "skill_info.yaml", SKILL);
    user.write(references + "spec_template_train.yaml", "results_dir: ''\ntrain: {resume: false}");
    user = user.with("TAO_SKILL_BANK_PATH", user.home().resolve("bank").toString());
  }

  private String localJob(String keys) {
    return job("platform: local\n" + keys);
  }

  private String completed(String jobFile) {
    return awaited(user.submit(jobFile));
  }

  private String awaited(String id) {
    user.taorun("wait", id).ok();
    return id;
  }

  private String resumed(String id) {
    return awaited(user.taorun("resume", id).ok().out().strip());
  }

  private String logOf(String id) {
    return user.taorun("logs", id).ok().out();
  }

  private String putArchive(String key, String top) throws IOException {
    Child.run(user.shell(List.of("tar", "-czf", "archive", top))).ok();
    return put(uri(key), Files.readAllBytes(user.home().resolve("archive")));
  }

  @Tag("slow")
  @Test
  void aRetryContinuesFromItsOwnCheckpointAndNotFromItsParents() {
    String parent = completed(job("action: wren/train"));
    String id =
        user.submit(
            job(
                """
                action: wren/train
                retries: 1
                sync_interval: 1s
                env_vars: {HANG_AT: 2}
                spec: {train: {results_dir: /experiment}}
                parent:\s"""
                    + parent));
    user.awaitLog(id, "trained epoch 2");

    evict(id, 0);

    assertThat(logOf(awaited(id)))
        .contains("own checkpoint /experiment/epoch_2.pth", "trained epoch 3");
    assertThat(get(result(id, "experiment/epoch_3.pth"))).isEqualTo("3\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"yaml", "toml", "json"})
  void aResumeOutranksTheResumeKeyInEveryFormat(String format) {
    String first =
        completed(
            localJob(
                "action: wren/train\nspec_format: %s\nspec: {train.resume_training_checkpoint_path: '%s'}"
                    .formatted(format, put(uri("old.pth"), "40"))));

    assertThat(download(resumed(first)).resolve("results_dir").toFile().list())
        .containsExactlyInAnyOrder("epoch_41.pth", "epoch_42.pth");
  }

  @Test
  void anExportKeepsTheFilesBesideItAndHandsThemOn() {
    String export = resumed(completed(localJob("action: wren/export")));
    String build = completed(localJob("action: wren/build\nparent: " + export));

    Path stored = download(export);
    assertThat(stored.resolve("export_onnx_file.onnx")).hasContent("graph");
    assertThat(stored.resolve("export_onnx_file").toFile().list())
        .containsExactlyInAnyOrder(
            "export_onnx_file.onnx", "export_onnx_file.onnx.data", "labels.txt");
    assertThat(download(build).resolve("results_dir/wren.engine")).hasContent("graph\nweights");
  }

  @Test
  void inAFolderThatOthersUseOnlyWhatIsNamedAfterTheProductIsTaken() {
    String id =
        completed(
            job(
                "action: wren/export\nspec: {export.onnx_file: /tmp/net.onnx}\ninputs: {/tmp/other: '%s'}"
                    .formatted(put(uri("other"), "not the job's work"))));

    assertThat(get(result(id, "net.onnx"))).isEqualTo("graph\n");
    assertThat(sizes(result(id, "export_onnx_file/")))
        .containsOnlyKeys("net.onnx", "net.onnx.data");
  }

  @Test
  void withoutAContainerAnAbsolutePathIsStoredToo() {
    Path stored =
        download(completed(localJob("action: wren/export\nspec: {export.onnx_file: /m/net.onnx}")));

    assertThat(stored.resolve("net.onnx")).hasContent("graph");
    assertThat(stored.resolve("export_onnx_file/labels.txt")).hasContent("wren");
  }

  @Test
  void aProductInPartsIsFoundAtAnyDepthOfTheOutputThatItsPathIsBuiltFrom() {
    String keys =
        """
        action: wren/export
        spec: {export.onnx_file: '${results_dir}/net.onnx'}
        command: |
          out=$(sed -n 's/^results_dir: //p' {config_path})/export
          mkdir "$out"; echo graph >"$out/$PART"
        """;

    user.taorun("run", localJob(keys), "-e", "PART=net_vision.onnx").ok();
    assertThat(user.taorun("run", localJob(keys), "-e", "PART=net_config.yaml").exits(1).out())
        .contains("did not write export.onnx_file");
  }

  @Test
  void anExportThatExitsZeroWithoutItsModelIsAnError() {
    String id = user.submit(job("action: wren/export\nretries: 1\nenv_vars: {FAIL_QUIETLY: 1}"));

    Run ended = user.taorun("wait", id, "-o", "json").exits(1);

    assertThat(ended.json().path("message").asText()).contains("did not write export.onnx_file");
    assertThat(ended.json().path("attempt").asInt()).isEqualTo(1);
    assertThat(user.explain(id).path("suggestion").asText()).contains("left no product");
    assertThat(get(result(id, "export_onnx_file/labels.txt"))).isEqualTo("wren\n");
  }

  @Test
  void inputsLieWhereTheSkillSaysAndAnEmptyResultIsAnError() throws IOException {
    user.write("raw/a", "first");
    user.write("one/b", "second");
    putArchive("scenes/data/images.tar.gz", "one");
    String id =
        user.submit(
            job(
                "action: wren/convert\nspec: {root: '%s', scenes: '%s'}"
                    .formatted(putArchive("raw.tar.gz", "raw"), uri("scenes"))));

    user.taorun("wait", id).exits(1);

    assertThat(logOf(id)).contains("/data/raw: first second", "wrote nothing to results_dir");
  }

  @Test
  void aValueThatShadowsTheParentIsNamedAtTheSubmitAndInTheLog() {
    String parent = completed(localJob("action: wren/train"));
    String child =
        localJob(
            "action: wren/train\nparent: %s\nspec: {train.resume_training_checkpoint_path: '%s'}"
                .formatted(parent, put(uri("old.pth"), "40")));

    Run submitted = user.taorun("submit", child).ok();

    String remark = "Your spec sets train.resume_training_checkpoint_path, so the parent's";
    assertThat(submitted.err()).contains(remark);
    assertThat(logOf(awaited(submitted.out().strip()))).contains(remark, "trained epoch 41");
  }
}
