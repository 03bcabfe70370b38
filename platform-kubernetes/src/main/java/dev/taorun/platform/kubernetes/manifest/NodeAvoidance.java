package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.openapi.models.V1Affinity;
import io.kubernetes.client.openapi.models.V1Node;
import io.kubernetes.client.openapi.models.V1NodeAffinity;
import io.kubernetes.client.openapi.models.V1NodeSelector;
import io.kubernetes.client.openapi.models.V1NodeSelectorRequirement;
import io.kubernetes.client.openapi.models.V1NodeSelectorTerm;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1PreferredSchedulingTerm;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * {@code avoid_nodes} as a node affinity. Karpenter adds no node for a pod whose required affinity
 * names nodes, whether by {@code matchFields} or by the host name label. It does accept a
 * preference, so a submit adapts the planned affinity to the cluster that it finds.
 */
public record NodeAvoidance(List<String> nodes) {
  public static final String ONLY_A_PREFERENCE =
      "Karpenter adds no node for a pod that must stay off named nodes, so avoid_nodes is only a"
          + " preference on this cluster. To be sure of it, cordon or delete those nodes.";

  private static final String HOST_NAME_LABEL = "kubernetes.io/hostname";
  private static final int GREATEST_WEIGHT = 100;

  void require(V1PodSpec pod) {
    if (!hostNames().isEmpty()) {
      pod.affinity(
          new V1Affinity()
              .nodeAffinity(
                  new V1NodeAffinity()
                      .requiredDuringSchedulingIgnoredDuringExecution(selector(hostNames()))));
    }
  }

  /** Adds the host names that the nodes really have, which a cloud may choose as it likes. */
  public void useLabelsOf(List<V1Node> cluster, V1PodSpec pod) {
    Stream<String> labels =
        cluster.stream()
            .map(V1Node::getMetadata)
            .filter(node -> nodes.contains(String.valueOf(node.getName())))
            .flatMap(
                node -> Stream.ofNullable(KubeJson.map(node.getLabels()).get(HOST_NAME_LABEL)));
    V1NodeSelector exact =
        selector(Stream.concat(hostNames().stream(), labels).distinct().toList());
    plannedIn(pod)
        .ifPresent(affinity -> affinity.requiredDuringSchedulingIgnoredDuringExecution(exact));
  }

  /** Turns the requirement into the strongest preference. */
  public void soften(V1PodSpec pod) {
    V1PreferredSchedulingTerm preference =
        new V1PreferredSchedulingTerm().weight(GREATEST_WEIGHT).preference(term(hostNames()));
    plannedIn(pod)
        .ifPresent(
            affinity ->
                affinity
                    .requiredDuringSchedulingIgnoredDuringExecution(null)
                    .addPreferredDuringSchedulingIgnoredDuringExecutionItem(preference));
  }

  /** The pod's affinity, unless a patch has replaced the requirement with one of the user's own. */
  private Optional<V1NodeAffinity> plannedIn(V1PodSpec pod) {
    return Optional.ofNullable(pod.getAffinity())
        .map(V1Affinity::getNodeAffinity)
        .filter(
            affinity ->
                selector(hostNames())
                    .equals(affinity.getRequiredDuringSchedulingIgnoredDuringExecution()));
  }

  /** A node's host name label is usually its name, and sometimes its name without the domain. */
  private List<String> hostNames() {
    return nodes.stream()
        .flatMap(node -> Stream.of(node, node.split("\\.", 2)[0]))
        .filter(NamingRules::isLabelValue)
        .distinct()
        .toList();
  }

  private static V1NodeSelector selector(List<String> hostNames) {
    return new V1NodeSelector().addNodeSelectorTermsItem(term(hostNames));
  }

  private static V1NodeSelectorTerm term(List<String> hostNames) {
    return new V1NodeSelectorTerm()
        .addMatchExpressionsItem(
            new V1NodeSelectorRequirement()
                .key(HOST_NAME_LABEL)
                .operator("NotIn")
                .values(hostNames));
  }
}
