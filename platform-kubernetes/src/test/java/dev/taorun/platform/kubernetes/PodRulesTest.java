package dev.taorun.platform.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonArray;
import com.google.gson.JsonParser;
import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.Taorun;
import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.custom.Quantity;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1EnvVar;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import io.kubernetes.client.openapi.models.V1ResourceRequirements;
import io.kubernetes.client.openapi.models.V1Toleration;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a pod declares for the sake of LimitRanges, autoscalers, device plugins and Volcano. */
class PodRulesTest {
  private static final String WITH_RUNNER =
      "outputs: [/results/]\nresults_root: file:///mnt/runs\n";
  private static final String VOLUME = "volumes: [{pvc: data, mount_path: /mnt}]";

  @TempDir Path home;

  private JsonArray plan(String keys, String options) {
    String file = "image: i\ncommand: c\n%s\noptions: {kubernetes: {%s}}".formatted(keys, options);
    Map<String, String> variables = Map.of("HOME", home.toString(), "TAORUN_RUNNER_IMAGE", "r");
    try (Taorun taorun = Taorun.builder().environment(variables).notices(notice -> {}).build()) {
      return JsonParser.parseString(taorun.dryRun(taorun.load(JobFile.parseYaml(file))).toJson())
          .getAsJsonArray();
    }
  }

  private V1PodTemplateSpec template(String keys, String options) {
    return KubeJson.parse(plan(keys, options).get(0).toString(), V1Job.class)
        .getSpec()
        .getTemplate();
  }

  private V1ResourceRequirements runnerResources(String keys, String options) {
    return template(WITH_RUNNER + keys, VOLUME + options)
        .getSpec()
        .getInitContainers()
        .get(0)
        .getResources();
  }

  @ParameterizedTest
  @CsvSource({
    "'', ",
    "cpu: 100m, 500m",
    "cpu: 7, 500m",
    "cpu: 8, 1500m",
    "cpu: 64, 4500m",
    "cpu: 200, 7500m"
  })
  void theRunnersRequestsEqualItsLimits(String keys, String cpu) {
    V1ResourceRequirements runner = runnerResources(keys, "");

    assertThat(runner.getRequests()).isEqualTo(runner.getLimits()).containsKey("memory");
    assertThat(runner.getLimits().get("cpu")).isEqualTo(cpu == null ? null : new Quantity(cpu));
  }

  @Test
  void theRunnersMemoryGrowsWithTheJobsUnlessItIsSetOrTheNodesAreNotChecked() {
    assertThat(runnerResources("memory: 256Gi", "").getLimits())
        .containsEntry("memory", new Quantity("2Gi"));
    assertThat(runnerResources("memory: 256Gi", ", check_capacity: false").getLimits())
        .containsEntry("memory", new Quantity("512Mi"));
    assertThat(runnerResources("memory: 256Gi", ", runner: {cpu: 4, memory: 1Gi}").getRequests())
        .isEqualTo(Map.of("cpu", new Quantity("4"), "memory", new Quantity("1Gi")));
  }

  @Test
  void aPatchSizesTheRunner() {
    String patch =
        ", pod_patch: {spec: {initContainers: [{name: taorun-runner, resources: {limits: {cpu: 4}}}]}}";

    V1ResourceRequirements runner = runnerResources("cpu: 1", patch);

    assertThat(runner.getLimits()).containsEntry("cpu", new Quantity("4"));
    assertThat(runner.getRequests()).doesNotContainKey("cpu");
  }

  @Test
  void autoscalersAreToldToLeaveThePodsAloneUnlessTheJobSaysOtherwise() {
    String evictable = "cluster-autoscaler.kubernetes.io/safe-to-evict";

    assertThat(template("", "").getMetadata().getAnnotations())
        .containsEntry("karpenter.sh/do-not-disrupt", "true")
        .containsEntry(evictable, "false");
    assertThat(
            template("", "annotations: {" + evictable + ": 'true'}").getMetadata().getAnnotations())
        .containsEntry(evictable, "true");
  }

  @Test
  void gpuCountCountsTheNamedResource() {
    V1PodSpec pod = template("gpu_count: 2", "gpu_resource: nvidia.com/mig-1g.10gb").getSpec();
    V1Container main = pod.getContainers().get(0);

    assertThat(main.getResources().getLimits())
        .isEqualTo(Map.of("nvidia.com/mig-1g.10gb", new Quantity("2")));
    assertThat(main.getEnv())
        .contains(new V1EnvVar().name("NPROC_PER_NODE").value("2"))
        .noneMatch(variable -> variable.getName().equals("NVIDIA_VISIBLE_DEVICES"));
    assertThat(pod.getTolerations())
        .extracting(V1Toleration::getKey)
        .containsExactly("nvidia.com/gpu", "nvidia.com/mig-1g.10gb");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "resources: {nvidia.com/mig-1g.10gb: 1} | false",
        "resources: {nvidia.com/gpu.shared: 1} | false",
        "pod_patch: {spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}} | false",
        "resources: {nvidia.com/hostdev: 1} | true",
        "gpu_resource: nvidia.com/mig-1g.10gb | true"
      })
  void gpusAreHiddenOnlyFromAPodThatGetsNone(String options, boolean hidden) {
    V1Container main = template("gpu_count: 0", options).getSpec().getContainers().get(0);

    assertThat(main.getEnv().contains(new V1EnvVar().name("NVIDIA_VISIBLE_DEVICES").value("void")))
        .isEqualTo(hidden);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "gpu_resource: memory | a resource's name with its domain",
        "gpu_resource: amd.com/gpu, resources: {amd.com/gpu: 1} | ask for it with gpu_count",
        "run_as_user: 2147483648 | up to 2147483647"
      })
  void aWrongOptionIsNamed(String options, String message) {
    assertThatThrownBy(() -> plan("", options))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aUserIdMayBeAsLongAsOpenShiftsAre() {
    assertThat(
            template("", "run_as_user: 1000680000").getSpec().getSecurityContext().getRunAsUser())
        .isEqualTo(1000680000L);
  }

  @Test
  void onlyCoschedulingIsToldTheGangsResources() {
    String keys = "num_nodes: 2\ngpu_count: 4";

    assertThat(plan(keys, "gang: volcano").toString())
        .contains("\"minMember\":2")
        .doesNotContain("minResources");
    assertThat(plan(keys, "gang: coscheduling, gpu_resource: amd.com/gpu").toString())
        .contains("\"minResources\":{\"amd.com/gpu\":\"8\"}");
  }
}
