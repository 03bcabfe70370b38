package dev.taorun.platform.kubernetes.manifest;

import static java.util.Objects.requireNonNull;

import io.kubernetes.client.custom.Quantity;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1EnvVar;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1Toleration;
import java.util.Map;

/** Asks for a job's GPUs, and hides the node's GPUs from a job that has asked for none. */
record Gpus(KubernetesOptions options) {
  private static final String VISIBLE_DEVICES = "NVIDIA_VISIBLE_DEVICES";

  void request(V1PodSpec pod, V1Container main) {
    int count = options.job().gpuCount();
    if (count > 0) {
      requireNonNull(main.getResources())
          .putLimitsItem(options.gpuResource(), new Quantity(Integer.toString(count)));
      for (String taint : options.gpuTaints()) {
        pod.addTolerationsItem(
            new V1Toleration().key(taint).operator("Exists").effect("NoSchedule"));
      }
    } else if (leavesVisibilityToUs()) {
      // NVIDIA's images set this to "all", which would expose other jobs' GPUs.
      main.addEnvItem(hiding());
    }
  }

  /** Stops hiding GPUs from a container that gets some through {@code resources} or a patch. */
  void revealIfAllocated(V1Container main) {
    boolean hasDevice =
        Containers.resourcesOf(main).entrySet().stream()
            .filter(resource -> resource.getValue().getNumber().signum() > 0)
            .map(Map.Entry::getKey)
            .anyMatch(name -> Marks.looksLikeGpu(name) || name.equals(options.gpuResource()));
    if (hasDevice && leavesVisibilityToUs() && main.getEnv() != null) {
      main.getEnv().remove(hiding());
    }
  }

  private boolean leavesVisibilityToUs() {
    return !options.job().envVars().containsKey(VISIBLE_DEVICES);
  }

  private static V1EnvVar hiding() {
    return new V1EnvVar().name(VISIBLE_DEVICES).value("void");
  }
}
