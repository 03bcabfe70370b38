package dev.taorun.platform.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.JobSpec;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.submit.Capacity;
import io.kubernetes.client.openapi.models.V1Node;
import io.kubernetes.client.openapi.models.V1PodSpec;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The runner beside a job of 8 GPUs and 90 cores, on one node. */
class RunnerRoomTest {
  private static final JobSpec JOB = JobSpec.builder().gpuCount(8).build();

  private static Capacity nodeOf(String cores) {
    return new Capacity(
        List.of(
            KubeJson.parse(
                "{metadata: {name: n}, status: {allocatable: {cpu: '%s', 'nvidia.com/gpu': '8'}}}"
                    .formatted(cores),
                V1Node.class)));
  }

  private static V1PodSpec withRunnerOf(String cores) {
    return KubeJson.parse(
        "{containers: [{name: main, resources: {limits: {cpu: '90'}}}], initContainers: [{name: runner, restartPolicy: Always, resources: {requests: {cpu: '%s'}}}]}"
            .formatted(cores),
        V1PodSpec.class);
  }

  @ParameterizedTest
  @CsvSource({"128, true", "100, false", "92, false"})
  void itGrowsOnlyWhereThereIsRoomToSpare(String cores, boolean grows) {
    assertThat(nodeOf(cores).holdsAsMany(JOB, withRunnerOf("5500m"), withRunnerOf("1500m")))
        .isEqualTo(grows);
  }

  @ParameterizedTest
  @CsvSource({"92, false", "91, true", "64, false"})
  void itIsBlamedOnlyIfTheJobWouldFitWithoutIt(String cores, boolean blamed) {
    assertThat(nodeOf(cores).shortfallOfRunner(JOB, withRunnerOf("1500m")).isPresent())
        .isEqualTo(blamed);
  }
}
