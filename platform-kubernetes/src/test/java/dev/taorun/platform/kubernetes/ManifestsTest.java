package dev.taorun.platform.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.Taorun;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.custom.Quantity;
import io.kubernetes.client.openapi.models.V1EnvVar;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1JobSpec;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1Service;
import io.kubernetes.client.openapi.models.V1Toleration;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestsTest {
  @TempDir Path home;

  private static JobSpec.Builder aJob() {
    return JobSpec.builder().image("image").command("train");
  }

  private Taorun taorun() {
    return Taorun.builder().environment(Map.of("HOME", home.toString())).build();
  }

  private List<JsonElement> plan(JobSpec.Builder job) {
    return JsonParser.parseString(taorun().dryRun(job.build()).toJson()).getAsJsonArray().asList();
  }

  private V1Job job(JobSpec.Builder job) {
    return KubeJson.parse(plan(job).get(0).toString(), V1Job.class);
  }

  @Test
  void aPlainJobIsOneObjectThatStartsAtOnce() {
    V1JobSpec spec = job(aJob().gpuCount(8)).getSpec();
    V1PodSpec pod = spec.getTemplate().getSpec();

    assertThat(plan(aJob())).hasSize(1);
    assertThat(spec.getSuspend()).isNull();
    assertThat(spec.getBackoffLimit()).isZero();
    assertThat(spec.getTtlSecondsAfterFinished()).isEqualTo(3600);
    assertThat(pod.getRestartPolicy()).isEqualTo("Never");
    assertThat(pod.getEnableServiceLinks()).isFalse();
    assertThat(pod.getTolerations())
        .extracting(V1Toleration::getKey)
        .containsExactly("nvidia.com/gpu");
    assertThat(pod.getContainers().get(0).getCommand())
        .startsWith("/bin/bash", "-c")
        .endsWith("train");
    assertThat(pod.getContainers().get(0).getResources().getLimits())
        .isEqualTo(Map.of("nvidia.com/gpu", new Quantity("8")));
  }

  /**
   * Rank 0's name must resolve before its pod is ready, or its peers may fail to find it. The Job
   * must own the Service, or leftover Services would pile up in the namespace.
   */
  @Test
  void severalNodesGetAnIndexedJobThatOwnsAHeadlessService() {
    List<JsonElement> plan = plan(aJob().numNodes(4));
    V1Job job = KubeJson.parse(plan.get(0).toString(), V1Job.class);
    V1Service service = KubeJson.parse(plan.get(1).toString(), V1Service.class);
    String id = job.getMetadata().getName();

    assertThat(job.getSpec())
        .extracting("completionMode", "parallelism", "completions", "suspend")
        .containsExactly("Indexed", 4, 4, true);
    assertThat(job.getSpec().getTemplate().getSpec().getSubdomain())
        .isEqualTo(id)
        .isEqualTo(service.getMetadata().getName());
    assertThat(service.getSpec())
        .extracting("clusterIP", "publishNotReadyAddresses", "selector")
        .containsExactly("None", true, Map.of("job-name", id));
    assertThat(service.getMetadata().getOwnerReferences())
        .extracting("kind", "name")
        .containsExactly(tuple("Job", id));
  }

  @Test
  void aJobWithoutGpusAsksForNoneAndSeesNone() {
    V1PodSpec pod = job(aJob().gpuCount(0)).getSpec().getTemplate().getSpec();

    assertThat(pod.getContainers().get(0).getResources()).isNull();
    assertThat(pod.getContainers().get(0).getEnv())
        .contains(new V1EnvVar().name("NVIDIA_VISIBLE_DEVICES").value("void"));
  }

  private JobSpec.Builder withOptions(String options) {
    return taorun()
        .load(
            JobFile.parseYaml(
                "image: i\ncommand: c\nenv_vars: {A: a, B: b}\noptions: {kubernetes: {"
                    + options
                    + "}}"))
        .toBuilder();
  }

  @Test
  void aPodPatchMergesByNameAndComesLast() {
    String patch =
        "{spec: {hostIPC: true, priorityClassName: null, containers: [{name: main, env: [{name: A, value: 1.10}, {name: B, $patch: delete}]}]}}";

    V1PodSpec pod =
        job(withOptions("priority_class: high, resources: {rdma/hca: 1}, pod_patch: " + patch))
            .getSpec()
            .getTemplate()
            .getSpec();

    assertThat(pod.getHostIPC()).isTrue();
    assertThat(pod.getPriorityClassName()).isNull();
    assertThat(pod.getContainers().get(0).getEnv())
        .extracting("name", "value")
        .contains(tuple("A", "1.10"), tuple("NNODES", "1"))
        .doesNotContain(tuple("B", "b"));
    assertThat(pod.getContainers().get(0).getResources().getLimits())
        .containsOnlyKeys("nvidia.com/gpu", "rdma/hca");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "pod_patch: {spec: {hostIpc: true}} | no field 'spec.hostIpc'",
        "pod_patch: {spec: {containers: [{image: x}]}} | an item without 'name'",
        "pod_patch: {spec: {priority: high}} | does not fit a pod template",
        "volumes: [{pvc: a, secret: b, mount_path: /a}] | exactly one of",
        "volumes: [{pvc: a, mountPath: /a}] | unknown key 'mountPath'",
        "gang: {scheduler: yunikorn} | must be volcano or coscheduling",
        "run_as_user: 0 | 1 or more",
        "resources: {memory: 1Gi} | no job key of its own"
      })
  void aWrongOptionIsNamed(String options, String message) {
    assertThatThrownBy(() -> withOptions(options))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void namesThatTheServerWouldRefuseAreAllReported() {
    JobSpec job =
        aJob()
            .image("two words")
            .namespace("My_Space")
            .label("a b", "c")
            .label("job-name", "x")
            .nodeSelector("zone", "-")
            .build();

    assertThat(
            catchThrowableOfType(InvalidInputException.class, () -> taorun().dryRun(job))
                .problems())
        .extracting(Problem::field)
        .containsExactly(
            "image", "namespace", "labels.a b", "labels.job-name", "node_selector.zone");
  }
}
