package dev.taorun.platform.kubernetes.submit;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import dev.taorun.PlatformException;
import dev.taorun.model.GpuPool;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.Marks;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1Node;
import io.kubernetes.client.openapi.models.V1Pod;
import io.kubernetes.client.openapi.models.V1PodList;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1ResourceRequirements;
import io.kubernetes.client.openapi.models.V1Taint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Counts a cluster's GPUs by type, and how many of them no pod holds.
 *
 * @param pods the unfinished pods of all namespaces; empty if the user may not list them
 */
public record GpuCensus(List<V1Node> nodes, Optional<List<V1Pod>> pods) {
  /** The labels in which GKE, EKS and AKS name a node's GPU, for clusters without NVIDIA's own. */
  private static final List<String> TYPE_LABELS =
      List.of(
          "cloud.google.com/gke-accelerator",
          "karpenter.k8s.aws/instance-gpu-name",
          "eks.amazonaws.com/instance-gpu-name",
          "accelerator");

  private record Type(String name, String resource) {}

  /**
   * The GPUs of one type on one node.
   *
   * @param open whether a job with no tolerations of its own may use the node
   */
  private record Share(Type type, int total, int free, boolean open) {}

  public static GpuCensus take(KubeClient client, Consumer<String> notices) {
    Capacity capacity =
        new CapacityGuard(client)
            .read()
            .orElseThrow(
                () ->
                    PlatformException.refused(
                        "Kubernetes refused: you may not list nodes.\nAsk for the right 'list' on nodes; see docs/kubernetes.md."));
    KubeClient.Operation unfinished =
        () ->
            client
                .core()
                .listPodForAllNamespaces()
                .fieldSelector("status.phase!=Succeeded,status.phase!=Failed")
                .buildCall(null);
    Optional<List<V1Pod>> pods =
        KubeClient.unlessRefused(
            () -> client.list(unfinished, V1PodList.class, V1PodList::getItems));
    if (pods.isEmpty()) {
      notices.accept(
          "Free GPUs are not counted, since you lack the right 'list' on pods in all namespaces.");
    }
    return new GpuCensus(capacity.nodes(), pods);
  }

  public List<GpuPool> pools() {
    Map<String, List<V1PodSpec>> podsByNode =
        pods.orElse(List.of()).stream()
            .flatMap(pod -> Stream.ofNullable(pod.getSpec()))
            .collect(groupingBy(spec -> String.valueOf(spec.getNodeName())));
    Map<Type, List<Share>> shares =
        nodes.stream()
            .flatMap(
                node ->
                    sharesOf(
                        node,
                        podsByNode.getOrDefault(
                            String.valueOf(node.getMetadata().getName()), List.of())))
            .collect(groupingBy(Share::type));
    return shares.entrySet().stream()
        .map(pool -> poolOf(pool.getKey(), pool.getValue()))
        .sorted(comparing(GpuPool::type).thenComparing(GpuPool::resource))
        .toList();
  }

  private GpuPool poolOf(Type type, List<Share> shares) {
    List<Integer> room =
        shares.stream().filter(Share::open).map(Share::free).filter(free -> free > 0).toList();
    Optional<GpuPool.JobSize> largest =
        room.stream()
            .distinct()
            .map(
                gpus ->
                    new GpuPool.JobSize(
                        (int) room.stream().filter(free -> free >= gpus).count(), gpus))
            .max(
                comparing((GpuPool.JobSize size) -> size.numNodes() * size.gpuCount())
                    .thenComparing(GpuPool.JobSize::gpuCount));
    return new GpuPool(
        type.name(),
        type.resource(),
        shares.stream().mapToInt(Share::total).sum(),
        pods.isPresent()
            ? OptionalInt.of(shares.stream().mapToInt(Share::free).sum())
            : OptionalInt.empty(),
        shares.size(),
        pods.flatMap(known -> largest));
  }

  private static Stream<Share> sharesOf(V1Node node, List<V1PodSpec> running) {
    List<String> taints =
        Stream.ofNullable(node.getSpec())
            .flatMap(spec -> KubeJson.list(spec.getTaints()).stream())
            .filter(taint -> !"PreferNoSchedule".equals(taint.getEffect()))
            .map(V1Taint::getKey)
            .toList();
    // Kubernetes itself taints a node that is cordoned, not ready or short of something.
    boolean inService = taints.stream().noneMatch(key -> key.startsWith("node.kubernetes.io/"));
    return Capacity.allocatable(node).keySet().stream()
        .filter(resource -> Marks.looksLikeGpu(resource) && Capacity.gpusOf(node, resource) > 0)
        .map(
            resource -> {
              int total = Capacity.gpusOf(node, resource);
              int held = running.stream().mapToInt(pod -> heldBy(pod, resource)).sum();
              boolean open =
                  taints.stream()
                      .allMatch(key -> key.equals(resource) || key.equals(Marks.GPU_RESOURCE));
              return new Share(
                  new Type(typeOf(node, resource), resource),
                  total,
                  inService ? Math.max(0, total - held) : 0,
                  open);
            });
  }

  private static String typeOf(V1Node node, String resource) {
    Map<String, String> labels = KubeJson.map(node.getMetadata().getLabels());
    return Stream.concat(Stream.of(resource + ".product"), TYPE_LABELS.stream())
        .flatMap(label -> Stream.ofNullable(labels.get(label)))
        .findFirst()
        .orElse(resource);
  }

  /**
   * As the scheduler counts: init containers run one at a time before the rest, unless they are
   * sidecars.
   */
  private static int heldBy(V1PodSpec pod, String resource) {
    List<V1Container> init = KubeJson.list(pod.getInitContainers());
    int lasting =
        Stream.concat(
                pod.getContainers().stream(),
                init.stream().filter(container -> "Always".equals(container.getRestartPolicy())))
            .mapToInt(container -> askedBy(container, resource))
            .sum();
    return init.stream()
        .mapToInt(container -> askedBy(container, resource))
        .reduce(lasting, Math::max);
  }

  private static int askedBy(V1Container container, String resource) {
    return Optional.ofNullable(container.getResources())
        .map(V1ResourceRequirements::getLimits)
        .map(limits -> limits.get(resource))
        .map(count -> count.getNumber().intValue())
        .orElse(0);
  }
}
