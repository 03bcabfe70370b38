package dev.taorun.internal.tao;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.internal.tao.Action.Output.Role;
import dev.taorun.internal.text.YamlReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SpecOutputsTest {
  private static final Route RESULTS = new Route.Own("results_dir", Optional.empty());
  private static final Action.Output MODEL =
      new Action.Output("export.onnx_file", ".onnx", Role.PRODUCT);

  private static SpecOutputs outputsOf(String spec, Action.Output second) {
    Action export =
        new Action(
            "birdnet/export",
            "birds",
            Optional.empty(),
            "birdnet export -e {config_path}",
            "yaml",
            given -> Optional.empty(),
            Map.of(),
            List.of(),
            List.of(Action.Output.folder("results_dir"), second),
            Map.of(),
            Optional.empty(),
            Map.of(),
            Optional.empty(),
            Optional.empty(),
            List.of());
    return new SpecOutputs(export, YamlReader.read(spec).root());
  }

  private static Map<String, Route> routesOf(String spec, Action.Output second) {
    return outputsOf(spec, second).routes().stream()
        .collect(toMap(routed -> routed.output().key(), SpecOutputs.Routed::route));
  }

  @Test
  void placeholdersAndRelativePathsGetAPlaceAndKeepTheirExtension() {
    assertThat(routesOf("{results_dir: <out dir>, export: {onnx_file: out/net.etlt}}", MODEL))
        .isEqualTo(
            Map.of(
                "results_dir",
                RESULTS,
                "export.onnx_file",
                new Route.Own("export_onnx_file.etlt", Optional.empty())));
  }

  @Test
  void aResultsDirCountsInTheCommandsSectionAndInNoOther() {
    assertThat(routesOf("{export: {results_dir: /out}, train: {results_dir: /old}}", MODEL))
        .containsEntry("export.results_dir", new Route.AtPath("/out"))
        .doesNotContainKey("train.results_dir");
  }

  @Test
  void anEmptyResultsDirOfASectionLiesWhereTaoWouldPutIt() {
    assertThat(routesOf("export: {results_dir: ''}", Action.Output.folder("export.results_dir")))
        .containsEntry("export.results_dir", new Route.Subfolder(RESULTS, "export"));
  }

  @Test
  void referencesAreFollowedToAnOutputOrToAPath() {
    assertThat(routesOf("export: {onnx_file: '${export.results_dir}/a/net.onnx'}", MODEL))
        .containsEntry(
            MODEL.key(), new Route.Within(new Route.Subfolder(RESULTS, "export"), "net.onnx"));
    assertThat(routesOf("{root: /data, run: 7, export: {onnx_file: '${root}/${run}.onnx'}}", MODEL))
        .containsEntry(MODEL.key(), new Route.AtPath("/data/7.onnx"));
  }

  @Test
  void theEnvironmentAndACircleOfReferencesLeadNowhere() {
    assertThat(routesOf("results_dir: '${oc.env:OUT}'", MODEL))
        .containsEntry("results_dir", new Route.Unknown());
    assertThat(routesOf("results_dir: '${results_dir}/x'", MODEL))
        .containsEntry("results_dir", new Route.Unknown());
  }

  @Test
  void aCacheThatIsGivenByItsUriIsAnInput() {
    Action.Output cache = new Action.Output("export.cache", ".bin", Role.CACHE);

    assertThat(outputsOf("export: {cache: 's3://bucket/int8.bin'}", cache).keys())
        .containsExactly("results_dir");
    assertThat(outputsOf("export: {cache: ''}", cache).keys()).contains("export.cache");
  }

  @Test
  void anExportToAFolderNeedWriteNoFile() {
    assertThat(outputsOf("export: {hf_output_dir: model}", MODEL).routes())
        .extracting(SpecOutputs.Routed::output)
        .contains(
            Action.Output.folder("export.hf_output_dir"),
            new Action.Output(MODEL.key(), ".onnx", Role.BY_PRODUCT));
  }
}
