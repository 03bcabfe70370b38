package dev.taorun.kubeflow;

import static dev.taorun.kubeflow.Manifests.assertRefused;
import static dev.taorun.kubeflow.Manifests.at;
import static dev.taorun.kubeflow.Manifests.imported;
import static dev.taorun.kubeflow.Manifests.job;
import static dev.taorun.kubeflow.Manifests.kubeflow;
import static dev.taorun.kubeflow.Manifests.notesOf;
import static dev.taorun.kubeflow.Manifests.role;
import static dev.taorun.kubeflow.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.Value;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodTest {
  private static final String PATCH = "options.kubernetes.pod_patch.spec";

  @Test
  void namesEveryFieldThatNoConverterKnows() {
    String manifest =
        job(
                "backoffLimit: 0, future: 1",
                "tolerations: [{key: k, shade: 2}], odd: {a: 1}",
                "command: [x], comand: [y]")
            .replace(
                "{name: j}", "{name: j, uid: u, creationTimestamp: null}, status: {active: 1}");

    assertThat(notesOf(manifest))
        .containsExactlyInAnyOrder(
            "metadata.uid",
            "status",
            "spec.future",
            "spec.template.spec.odd",
            "spec.template.spec.tolerations[0].shade",
            "spec.template.spec.containers[0].comand");
  }

  @Test
  void notesQuoteNoValues() {
    String manifest =
        kubeflow(
                "PyTorchJob",
                "odd: hunter2",
                role(
                    "Master",
                    1,
                    "command: [x], env: [{name: RANK, value: hunter2}, {name: NNODES, value: hunter2}]"))
            .replace("{name: j}", "{annotations: {last-applied: hunter2}}");

    assertThat(imported(manifest).notes()).hasSize(4).asString().doesNotContain("hunter2");
  }

  @Test
  void onlyResourcesWhoseRequestIsTheirLimitGetAKey() {
    String manifest =
        job(
            "",
            "",
            "command: [x], resources: {limits: {cpu: 2, memory: 2Gi, amd.com/gpu: 4, rdma/hca: 1}, requests: {memory: 1Gi}}");

    assertThat(at("cpu", manifest)).isEqualTo(Value.of("2"));
    assertThat(at("gpu_count", manifest)).isEqualTo(Value.of(4));
    assertThat(at("options.kubernetes", manifest))
        .isEqualTo(
            yaml(
                """
            gpu_resource: amd.com/gpu
            resources: {rdma/hca: '1'}
            pod_patch: {spec: {containers: [{name: main, resources: {requests: {memory: 1Gi}, limits: {memory: 2Gi}}}]}}
            """));
  }

  @Test
  void aVolumeIsAnOptionOnlyIfThatSaysAllOfIt() {
    String manifest =
        job(
            "",
            """
            volumes: [{name: a, persistentVolumeClaim: {claimName: data}}, {name: b, emptyDir: {}},
              {name: c, emptyDir: {medium: Memory, sizeLimit: 8Gi}}]""",
            """
            command: [x], volumeMounts: [{name: a, mountPath: /a, readOnly: true}, {name: b, mountPath: /b},
              {name: c, mountPath: /dev/shm}]""");

    assertThat(at("shm_size", manifest)).isEqualTo(Value.of("8Gi"));
    assertThat(at("options.kubernetes.volumes", manifest))
        .isEqualTo(yaml("[{pvc: data, mount_path: /a, read_only: true}]"));
    assertThat(at(PATCH, manifest))
        .isEqualTo(
            yaml(
                "{volumes: [{name: b, emptyDir: {}}], containers: [{name: main, volumeMounts: [{name: b, mountPath: /b}]}]}"));
  }

  @Test
  void aTolerationKeepsKubernetesDefaultOperator() {
    assertThat(
            at(
                "options.kubernetes.tolerations",
                job("", "tolerations: [{key: k}]", "command: [x]")))
        .isEqualTo(yaml("[{key: k, operator: Equal}]"));
  }

  @Test
  void valuesAreExpandedAsKubernetesWould() {
    String manifest =
        job(
            "",
            "",
            """
            command: [x], env: [{name: A, value: a}, {name: B, value: '$(A) $$(A) $(C)'},
              {name: C, valueFrom: {resourceFieldRef: {containerName: c, resource: limits.cpu}}},
              {name: D, value: '$(A)$(C)$(E)'}, {name: E}]""");

    assertThat(at("env_vars", manifest)).isEqualTo(yaml("{A: a, B: 'a $(A) $(C)', E: ''}"));
    assertThat(at(PATCH + ".containers", manifest))
        .isEqualTo(
            yaml(
                """
            - name: main
              env:
              - {name: C, valueFrom: {resourceFieldRef: {containerName: main, resource: limits.cpu}}}
              - {name: D, value: 'a$(C)$$(E)'}
            """));
  }

  @Test
  void bashInterpretsOnlyTheReferences() throws IOException {
    String manifest =
        job(
            "",
            "",
            """
            envFrom: [{secretRef: {name: s}}], env: [{name: A, value: v}], command: [printf, '<%s>'],
            args: ['--a=$(A)', '$$(A)', '$(SET)', '$(pwd)', '$(echo x) `id` $A *', "it's", '']""");
    ProcessBuilder bash =
        new ProcessBuilder("bash", "-c", ((Value.Scalar) at("command", manifest)).text());
    bash.environment().putAll(Map.of("A", "two  words", "SET", "*"));

    assertThat(bash.start().getInputStream())
        .hasContent("<--a=two  words><$(A)><*><$(pwd)><$(echo x) `id` $A *><it's><>");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      args: [hunter2]                                     | ENTRYPOINT
      command: [x]}, {name: sidecar                       | one container
      command: [x, '$(DB_SERVICE_HOST)']                  | Service's DNS name
      command: [x, 'hunter2@j-master-0:1']                | names a pod of the operator's
      command: [x], volumeMounts: [{name: v}]             | names no volume
      command: [x], env: [{name: R, valueFrom: {fieldRef: {fieldPath: training.kubeflow.org/i}}}] | only the operator sets
      command: [x], env: [{name: A, value: hunter2}, {name: A, valueFrom: {a: b}}] | defined twice
      """)
  void refusesWhatWouldRunDifferently(String container, String reason) {
    assertRefused(job("", "", container), reason);
  }
}
