package dev.taorun.kubeflow;

import static dev.taorun.kubeflow.Manifests.assertRefused;
import static dev.taorun.kubeflow.Manifests.at;
import static dev.taorun.kubeflow.Manifests.imported;
import static dev.taorun.kubeflow.Manifests.job;
import static dev.taorun.kubeflow.Manifests.notesOf;
import static dev.taorun.kubeflow.Manifests.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.Json;
import dev.taorun.model.Value;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestFileTest {
  private static final String JOB = job("backoffLimit: 0", "", "command: [é]");

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsWhatWindowsSaves(String encoding) {
    byte[] saved =
        ("\uFEFF# a job\r\n---\r\n" + JOB + "\r\n---\r\n").getBytes(Charset.forName(encoding));

    assertThat(imported(saved, Optional.empty()).file().toYaml())
        .isEqualTo(imported(JOB).file().toYaml());
  }

  @Test
  void readsJsonWithTabsAndEscapedSlashes() {
    String json = Json.write(yaml(JOB)).replace("  ", "\t").replace("/", "\\/");

    assertThat(at("command", json)).isEqualTo(yaml("[é]"));
  }

  @Test
  void readsBooleansAndOctalsAsKubectlDoes() {
    String manifest =
        job("", "hostIPC: yes, securityContext: {fsGroup: 0750}", "command: [x, no, 0750, 1.10]");

    assertThat(at("options.kubernetes.pod_patch.spec", manifest))
        .isEqualTo(yaml("{hostIPC: true, securityContext: {fsGroup: 488}}"));
    assertThat(at("command", manifest))
        .isEqualTo(Value.ofTexts(List.of("x", "no", "0750", "1.10")));
  }

  @Test
  void namesTheOtherObjectsOfAFile() {
    assertThat(notesOf("{kind: Secret, metadata: {name: s}}\n---\n" + JOB))
        .containsExactly("Secret s");
  }

  @Test
  void severalJobsNeedAName() {
    String list = "{kind: List, items: [%s, %s]}".formatted(JOB, JOB.replace("name: j", "name: k"));

    assertRefused(list, "several jobs (Job j, Job k)");
    assertThat(imported(list.getBytes(UTF_8), Optional.of("k")).file().toYaml())
        .startsWith("name: k");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ''                                   | it holds nothing
      {kind: XGBoostJob}                   | it holds XGBoostJob
      {image: x}                           | not a Kubernetes manifest
      {kind: Job, apiVersion: volcano/v1}  | only from batch/v1
      {kind: Job, metadata: [hunter2]}     | metadata: must be a map
      {value: *hunter2}                    | test:1: is not valid YAML
      {value: !hunter2 x}                  | put it in quotes
      {kind: Job, kind: Job}               | given twice
      name: {{ .Values.name }}             | render it first
      &loop [*loop]                        | too deep
      """)
  void saysWhatIsWrongWithAFile(String text, String reason) {
    assertRefused(text, reason);
  }
}
