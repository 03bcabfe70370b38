package dev.taorun;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.model.ActionInfo;
import dev.taorun.model.Problem;
import dev.taorun.spi.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SpecsTest {
  @TempDir Path home;
  private final FakePlatform platform = new FakePlatform();

  @BeforeEach
  void inventBank() throws IOException {
    Path references = Files.createDirectories(home.resolve("skills/data/count-birds/references"));
    Files.writeString(
        home.resolve("versions.yaml"), "images: {tao_toolkit: {pyt: 'registry.test/tao:1'}}");
    Files.writeString(
        references.resolve("base.yaml"),
        "a: template\nb: template\nc: template\nd: template\nrun: {needed: '???'}\nother: {unused: '???'}");
    Files.writeString(
        references.resolve("skill_info.yaml"),
        """
        name: count-birds
        container_image: tao_toolkit.pyt
        spec_templates: {run: references/base.yaml}
        actions:
          run: {command: 'birds run -e {config_path} ${HOME} {other}', mode: config}
          flags: {command: birds, mode: args, args: {title: 'seen {what}', limit: '{limit}'}, defaults: {limit: 5}}
          guarded: {command: birds, mode: passthrough}
          automl: {description: no command}
        """);
  }

  private Taorun taorun() {
    return platform.facade(home, Map.of("TAO_SKILL_BANK_ROOT", home.toString())).build();
  }

  private Launch launch(JobFile file) {
    taorun().submit(taorun().load(file.with("launcher", "none")));
    return platform.launches.get(0);
  }

  private static String specOf(Launch launch) {
    return new String(launch.files().get(0).content(), UTF_8);
  }

  @Test
  void eachLayerWinsOverTheOneBeforeAndOtherBracesStay() throws IOException {
    Path specFile =
        Files.writeString(
            home.resolve("mine.yaml"), "b: file\nc: file\nd: file\nrun: {needed: '${a}'}");

    Launch launch =
        launch(
            JobFile.parseYaml("action: count_birds/run\nspec: {c: spec, d: spec}")
                .with("spec_file", specFile.toString())
                .with("spec.d", "flag")
                .with("spec.list[1].x", "'1'"));

    assertThat(specOf(launch))
        .isEqualTo(
            "a: template\nb: file\nc: spec\nd: flag\nrun:\n  needed: ${a}\nother:\n  unused: ???\nlist:\n- null\n- x: '1'\n");
    assertThat(launch.main().command()).endsWith("birds run -e /work/spec.yaml ${HOME} {other}");
    assertThat(launch.job().image()).contains("registry.test/tao:1");
  }

  @Test
  void onlyWhatTheActionNeedsIsAskedFor() {
    assertThat(taorun().actions())
        .extracting(ActionInfo::name)
        .containsExactly("count-birds/flags", "count-birds/guarded", "count-birds/run");
    assertThatThrownBy(() -> launch(JobFile.parseYaml("action: count-birds/run")))
        .hasMessage("spec.run.needed: needs a value, such as a URI");
    assertThatThrownBy(() -> launch(JobFile.parseYaml("action: count-birds/flags")))
        .hasMessageStartingWith("spec.what: needs a value");
    assertThatThrownBy(() -> launch(JobFile.parseYaml("action: count-birds/rn")))
        .hasMessageContaining("did you mean 'count-birds/run'?");
  }

  private void inventSkill(String name, String info, String template) throws IOException {
    Path references =
        Files.createDirectories(home.resolve("skills/models/" + name + "/references"));
    Files.writeString(references.resolve("skill_info.yaml"), "container_image: i\n" + info);
    Files.writeString(references.resolve("spec_template_run.yaml"), template);
  }

  @Test
  void aPlaceholderIsRefusedWhereTheActionReadsAndATokenIsNot() throws IOException {
    inventSkill(
        "owls",
        "name: owls\nactions: {run: {command: 'owls run -e {config_path}', inputs: {nest.list: {}}}}",
        """
        nest: {list: <root>/list.txt, kind: <kind>}
        dataset: {sources: [{images: <path to data>}]}
        kitti: {images: <specify image directory>}
        """);
    JobFile job = JobFile.parseYaml("action: owls/run\nspec: {model: {stop: <eos>}}");

    assertThatThrownBy(() -> launch(job))
        .isInstanceOfSatisfying(
            InvalidInputException.class,
            refusal ->
                assertThat(refusal.problems())
                    .extracting(Problem::field)
                    .containsExactly(
                        "spec.nest.list", "spec.nest.kind", "spec.dataset.sources[0].images"))
        .hasMessageContaining("needs a value in place of <path to data>");
  }

  @Test
  void twoSkillsOfOneModelAreBothReachable() throws IOException {
    String info = "network_arch: stereo\nactions: {run: {command: 'stereo run -e {config_path}'}}";
    inventSkill("fast-stereo", info, "kind: fast");
    inventSkill("full-stereo", info, "kind: full");

    assertThat(taorun().actions())
        .extracting(ActionInfo::name)
        .contains("stereo/run", "full-stereo/run");
    assertThat(taorun().action("fast-stereo/run").name()).isEqualTo("stereo/run");
    assertThat(specOf(launch(JobFile.parseYaml("action: full-stereo/run"))))
        .isEqualTo("kind: full\n");
  }

  @Test
  void aParentIsRefusedByAnActionThatCouldNotUseIt() {
    assertThatThrownBy(
            () -> launch(JobFile.parseYaml("action: count-birds/guarded\nparent: earlier")))
        .hasMessageContaining("count-birds/guarded takes nothing from a parent");
  }

  @Test
  void flagsAreQuoted() {
    assertThat(
            launch(JobFile.parseYaml("action: count-birds/flags").with("spec.what", "it's $(here)"))
                .main()
                .command())
        .endsWith("birds --title 'seen it'\\''s $(here)' --limit 5");
  }

  static Stream<List<String>> formats() {
    return Stream.of(
        List.of(
            "yaml",
            "lr: 1.0e-05\nbig: 2.0e+3\nword: 'no'\nflag: true\nnone: null\nnet:\n  sizes:\n  - 0.5\n  - a.b: c\n"),
        List.of(
            "toml",
            "lr = 1.0e-05\nbig = 2.0e+3\nword = \"no\"\nflag = true\n\n[net]\nsizes = [0.5, {\"a.b\" = \"c\"}]\n"),
        List.of(
            "json",
            "{\"lr\":1.0e-05,\"big\":2.0e+3,\"word\":\"no\",\"flag\":true,\"none\":null,\"net\":{\"sizes\":[0.5,{\"a.b\":\"c\"}]}}"));
  }

  @ParameterizedTest
  @MethodSource("formats")
  void everyValueKeepsItsType(List<String> formatAndText) {
    JobFile job =
        JobFile.parseYaml(
            "image: i\ncommand: [x, '{config_path}']\nspec: {lr: 1e-05, big: 2e3, word: 'no', flag: true, none: null, net: {sizes: [.5, {a.b: c}]}}");

    String written = specOf(launch(job.with("spec_format", formatAndText.get(0))));

    assertThat(formatAndText.get(0).equals("json") ? written.replaceAll("\\s", "") : written)
        .isEqualTo(formatAndText.get(1));
  }

  /**
   * TAO updates its counts only where the spec has the keys, and DINO reads its node count from the
   * spec.
   */
  @Test
  void theCountsFollowTheJobsAndAKeyStaysSecret() throws IOException {
    Launch launch =
        launch(
            JobFile.parseYaml(
                "image: i\ncommand: dino train -e {config_path}\nnum_nodes: 4\ngpu_count: 2\nspec: {train: {num_gpus: 1}, encryption_key: hunter2}"));

    assertThat(specOf(launch))
        .isEqualTo(
            "train:\n  num_gpus: 2\n  num_nodes: 4\n  gpu_ids:\n  - 0\n  - 1\nencryption_key: hunter2\n");
    assertThat(launch.files().get(0).isSecret()).isTrue();
    assertThat(home.resolve("history/" + launch.id() + ".json"))
        .content()
        .contains("encryption_key")
        .doesNotContain("hunter2");
  }
}
