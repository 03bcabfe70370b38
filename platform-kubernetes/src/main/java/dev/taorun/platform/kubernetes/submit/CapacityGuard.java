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
    try {
      return Optional.of(
          new Capacity(
              client.list(
                  () -> client.core().listNode().buildCall(null),
                  V1NodeList.class,
                  V1NodeList::getItems)));
    } catch (PlatformException e) {
      if (e.isUnreachable()) {
        throw e;
      }
      return Optional.empty();
    }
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
    capacity
        .flatMap(nodes -> nodes.shortfall(job))
        .ifPresent(
            why -> {
              throw PlatformException.refused(why);
            });
  }
}
