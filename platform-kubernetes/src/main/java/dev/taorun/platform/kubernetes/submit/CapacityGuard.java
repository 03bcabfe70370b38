package dev.taorun.platform.kubernetes.submit;

import dev.taorun.PlatformException;
import dev.taorun.model.JobSpec;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.manifest.KubernetesOptions;
import io.kubernetes.client.openapi.models.V1NodeList;
import java.util.Optional;
import java.util.function.Consumer;

/** Refuses a job that could never fit on the nodes, and so would wait for ever. */
public record CapacityGuard(KubeClient client) {
  public static final String CANNOT_LIST =
      "You may not list nodes, so the cluster's GPUs were not counted.";

  /** Empty if this user may not list nodes. */
  public Optional<Capacity> read() {
    KubeClient.Operation nodes = () -> client.core().listNode().buildCall(null);
    return KubeClient.unlessRefused(
            () -> client.list(nodes, V1NodeList.class, V1NodeList::getItems))
        .map(Capacity::new);
  }

  public static boolean appliesTo(JobSpec job) {
    return job.gpuCount() > 0 && new KubernetesOptions(job).checksCapacity();
  }

  static void enforce(JobSpec job, ClusterFacts facts, Consumer<String> notices) {
    if (!appliesTo(job)) {
      return;
    }
    Optional<Capacity> capacity = facts.capacity();
    if (capacity.isEmpty()) {
      notices.accept(CANNOT_LIST);
    }
    Optional<String> shortfall = capacity.flatMap(nodes -> nodes.shortfall(job));
    if (shortfall.isPresent()) {
      throw PlatformException.refused(shortfall.get());
    }
  }
}
