package dev.taorun.platform.kubernetes.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.GpuPool;
import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.openapi.models.V1Node;
import io.kubernetes.client.openapi.models.V1Pod;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class GpuCensusTest {
  private static V1Node node(String name, String product, String taint) {
    return KubeJson.parse(
        """
        {"metadata": {"name": "%s", "labels": {"nvidia.com/gpu.product": "%s"}}, "spec": {"taints": [{"key": "%s", "effect": "NoSchedule"}]},
         "status": {"allocatable": {"cpu": "64", "nvidia.com/gpu": "8"}}}"""
            .formatted(name, product, taint),
        V1Node.class);
  }

  private static V1Pod pod(String node, int atInit, int gpus) {
    return KubeJson.parse(
        """
        {"spec": {"nodeName": "%s", "initContainers": [{"name": "i", "resources": {"limits": {"nvidia.com/gpu": "%d"}}}],
         "containers": [{"name": "m", "resources": {"limits": {"nvidia.com/gpu": "%d"}}}, {"name": "s"}]}}"""
            .formatted(node, atInit, gpus),
        V1Pod.class);
  }

  @Test
  void heldAndCordonedGpusAreNotFreeAndTheLargestJobAvoidsTaints() {
    List<V1Node> nodes =
        List.of(
            node("a", "H100", "nvidia.com/gpu"),
            node("b", "H100", "nvidia.com/gpu"),
            node("c", "H100", "team"),
            node("d", "H100", "node.kubernetes.io/unschedulable"),
            node("e", "A100", "nvidia.com/gpu"));

    List<GpuPool> pools =
        new GpuCensus(nodes, Optional.of(List.of(pod("b", 3, 1), pod("e", 1, 8), pod("", 0, 8))))
            .pools();

    assertThat(pools)
        .containsExactly(
            new GpuPool("A100", "nvidia.com/gpu", 8, OptionalInt.of(0), 1, Optional.empty()),
            new GpuPool(
                "H100",
                "nvidia.com/gpu",
                32,
                OptionalInt.of(21),
                4,
                Optional.of(new GpuPool.JobSize(2, 5))));
  }
}
