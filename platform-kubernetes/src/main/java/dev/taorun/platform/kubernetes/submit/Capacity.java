package dev.taorun.platform.kubernetes.submit;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.taorun.model.JobSpec;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.KubernetesOptions;
import dev.taorun.platform.kubernetes.manifest.Marks;
import io.kubernetes.client.custom.Quantity;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1Node;
import io.kubernetes.client.openapi.models.V1NodeSpec;
import io.kubernetes.client.openapi.models.V1NodeStatus;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1Taint;
import io.kubernetes.client.openapi.models.V1Toleration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out what a cluster's nodes could hold if they were idle, so busy GPUs count too. It does no
 * I/O.
 */
public record Capacity(List<V1Node> nodes) {
  private static final String INSTALL_OPERATOR =
      "Install the GPU Operator: helm repo add nvidia https://helm.ngc.nvidia.com/nvidia && helm repo update"
          + " && helm install --wait gpu-operator nvidia/gpu-operator -n gpu-operator --create-namespace";

  private static final String OVERRIDE =
      "For a pool that scales from zero, set options.kubernetes.check_capacity: false.";

  /** The share of a node that is taken to be left by its DaemonSets. */
  private static final double FREE_SHARE = 0.95;

  public int totalGpus(String resource) {
    return nodes.stream().mapToInt(node -> gpusOf(node, resource)).sum();
  }

  public List<V1Node> gpuNodes(String resource) {
    return nodes.stream().filter(node -> gpusOf(node, resource) > 0).toList();
  }

  public static String noneOf(String resource) {
    return "No " + resource + " resources allocatable on the cluster";
  }

  /** Says what to do when no node has the resource. The GPUs may only go by another name. */
  public String howToGetGpus() {
    String others =
        nodes.stream()
            .flatMap(node -> allocatable(node).keySet().stream())
            .distinct()
            .filter(resource -> Marks.looksLikeGpu(resource) && totalGpus(resource) > 0)
            .sorted()
            .collect(joining(", "));
    return others.isEmpty()
        ? INSTALL_OPERATOR
        : "Set options.kubernetes.gpu_resource to one that the nodes have: " + others;
  }

  /** Why the job could never be scheduled, and what to do. Several ranks may share a node. */
  public Optional<String> shortfall(JobSpec job) {
    String resource = new KubernetesOptions(job).gpuResource();
    List<V1Node> withGpus = gpuNodes(resource);
    if (withGpus.isEmpty()) {
      return Optional.of(
          "%s.\n%s\nOr run without a GPU: --gpus 0. %s"
              .formatted(noneOf(resource), howToGetGpus(), OVERRIDE));
    }
    List<Integer> usable =
        withGpus.stream()
            .filter(node -> exclusion(node, job).isEmpty())
            .map(node -> gpusOf(node, resource))
            .toList();
    int room = usable.stream().mapToInt(gpus -> gpus / job.gpuCount()).sum();
    int needed = new KubernetesOptions(job).leastNodes();
    if (room >= needed) {
      return Optional.empty();
    }
    String sizes = tally(usable.stream().map(gpus -> "x " + gpus + " GPUs"));
    String excluded = tally(withGpus.stream().flatMap(node -> exclusion(node, job).stream()));
    return Optional.of(
        "The job needs %d x %d GPUs, and the cluster has room for %d such ranks even when idle. Usable nodes: %s.%s\nAsk for fewer nodes or GPUs. %s"
            .formatted(
                needed,
                job.gpuCount(),
                room,
                sizes.isEmpty() ? "none" : sizes,
                excluded.isEmpty() ? "" : " Other GPU nodes: " + excluded + ".",
                OVERRIDE));
  }

  /** Whether the nodes hold as many ranks with the first pod as with the second, and any at all. */
  public boolean holdsAsMany(JobSpec job, V1PodSpec larger, V1PodSpec smaller) {
    long room = room(job, containersOf(larger), FREE_SHARE);
    return room > 0 && room == room(job, containersOf(smaller), FREE_SHARE);
  }

  /** Says so if the job would fit, were it not for its runner. */
  public Optional<String> shortfallOfRunner(JobSpec job, V1PodSpec pod) {
    int needed = new KubernetesOptions(job).leastNodes();
    return room(job, containersOf(pod), 1) < needed && room(job, pod.getContainers(), 1) >= needed
        ? Optional.of(
            "The nodes have room for the job's cpu and memory, but not for its runner beside them. Ask for a little less of them, or set options.kubernetes.runner. "
                + OVERRIDE)
        : Optional.empty();
  }

  private static List<V1Container> containersOf(V1PodSpec pod) {
    return Stream.concat(
            pod.getContainers().stream(),
            KubeJson.list(pod.getInitContainers()).stream()
                .filter(container -> "Always".equals(container.getRestartPolicy())))
        .toList();
  }

  /**
   * How many pods of these containers the usable nodes hold in this share of their processors and
   * memory.
   */
  private long room(JobSpec job, List<V1Container> containers, double share) {
    String gpus = new KubernetesOptions(job).gpuResource();
    return nodes.stream()
        .filter(node -> exclusion(node, job).isEmpty())
        .mapToLong(
            node -> {
              long pods = gpusOf(node, gpus) / job.gpuCount();
              for (String resource : List.of("cpu", "memory")) {
                double asked =
                    containers.stream()
                        .mapToDouble(container -> requestOf(container, resource))
                        .sum();
                Quantity there = allocatable(node).get(resource);
                pods =
                    there == null || asked == 0
                        ? pods
                        : Math.min(pods, (long) (there.getNumber().doubleValue() * share / asked));
              }
              return pods;
            })
        .sum();
  }

  /** A container with only a limit requests that much. */
  private static double requestOf(V1Container container, String resource) {
    return Stream.ofNullable(container.getResources())
        .flatMap(
            resources ->
                Stream.of(
                    KubeJson.map(resources.getRequests()), KubeJson.map(resources.getLimits())))
        .flatMap(amounts -> Stream.ofNullable(amounts.get(resource)))
        .mapToDouble(amount -> amount.getNumber().doubleValue())
        .findFirst()
        .orElse(0);
  }

  private static Optional<String> exclusion(V1Node node, JobSpec job) {
    KubernetesOptions options = new KubernetesOptions(job);
    V1NodeSpec spec = Objects.requireNonNullElseGet(node.getSpec(), V1NodeSpec::new);
    if (!KubeJson.map(node.getMetadata().getLabels())
        .entrySet()
        .containsAll(job.nodeSelector().entrySet())) {
      return Optional.of("not matching node_selector");
    }
    if (options.avoidedNodes().contains(String.valueOf(node.getMetadata().getName()))) {
      return Optional.of("in avoid_nodes");
    }
    if (Boolean.TRUE.equals(spec.getUnschedulable())) {
      return Optional.of("cordoned");
    }
    return KubeJson.list(spec.getTaints()).stream()
        .filter(taint -> repels(taint, options))
        .map(taint -> "tainted with " + taint.getKey())
        .findFirst();
  }

  private static boolean tolerates(V1Toleration toleration, V1Taint taint) {
    return (toleration.getKey() == null || toleration.getKey().equals(taint.getKey()))
        && (toleration.getEffect() == null || toleration.getEffect().equals(taint.getEffect()))
        && ("Exists".equals(toleration.getOperator())
            || requireNonNullElse(toleration.getValue(), "")
                .equals(requireNonNullElse(taint.getValue(), "")));
  }

  /**
   * Whether the taint keeps the job off its node. Every job that asks for GPUs tolerates the GPU
   * taint. A job with a pod patch is assumed to tolerate all taints.
   */
  private static boolean repels(V1Taint taint, KubernetesOptions options) {
    return !options.patchesPod()
        && options.tolerations().stream().noneMatch(toleration -> tolerates(toleration, taint))
        && !"PreferNoSchedule".equals(taint.getEffect())
        && !(options.gpuTaints().contains(taint.getKey())
            && "NoSchedule".equals(taint.getEffect()));
  }

  static int gpusOf(V1Node node, String resource) {
    Quantity count = allocatable(node).get(resource);
    return count == null ? 0 : count.getNumber().intValue();
  }

  static Map<String, Quantity> allocatable(V1Node node) {
    return Optional.ofNullable(node.getStatus()).map(V1NodeStatus::getAllocatable).orElse(Map.of());
  }

  private static String tally(Stream<String> kinds) {
    return kinds
        .collect(groupingBy(kind -> kind, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .map(entry -> entry.getValue() + " " + entry.getKey())
        .collect(joining(", "));
  }
}
