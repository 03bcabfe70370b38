package dev.taorun.platform.kubernetes.preflight;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.taorun.PlatformException;
import dev.taorun.model.Check;
import dev.taorun.model.JobSpec;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.Marks;
import io.kubernetes.client.openapi.models.V1LabelSelector;
import io.kubernetes.client.openapi.models.V1LabelSelectorRequirement;
import io.kubernetes.client.openapi.models.V1NetworkPolicy;
import io.kubernetes.client.openapi.models.V1NetworkPolicyList;
import io.kubernetes.client.openapi.models.V1NetworkPolicyPeer;
import io.kubernetes.client.openapi.models.V1NetworkPolicyPort;
import io.kubernetes.client.openapi.models.V1NetworkPolicySpec;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks whether NetworkPolicies may block traffic between a job's ranks. The ranks meet on {@code
 * MASTER_PORT} and then talk on ports that they choose, so only a rule for all ports lets them
 * through.
 */
record NetworkPolicies(Map<String, String> podLabels) {
  private static final String NAME = "network policies";

  static Check check(KubeClient client, JobSpec job) {
    List<V1NetworkPolicy> policies;
    try {
      policies =
          client.list(
              () ->
                  client
                      .networking()
                      .listNamespacedNetworkPolicy(client.namespace())
                      .buildCall(null),
              V1NetworkPolicyList.class,
              V1NetworkPolicyList::getItems);
    } catch (PlatformException e) {
      return Check.skip(NAME, "you may not list them");
    }
    NetworkPolicies ranks = new NetworkPolicies(Marks.labels(job));
    String blocking =
        Stream.of("Ingress", "Egress")
            .flatMap(direction -> ranks.blocking(policies, direction).stream())
            .distinct()
            .collect(joining(", "));
    return blocking.isEmpty()
        ? Check.ok(NAME, "none keeps the ranks apart")
        : Check.warn(
            NAME,
            blocking + " may block MASTER_PORT, or the ports that NCCL and gloo choose",
            "Allow all ports between pods labelled app.kubernetes.io/managed-by=taorun.");
  }

  /** Policies are additive: traffic passes if any policy that selects the pod allows it. */
  private List<String> blocking(List<V1NetworkPolicy> policies, String direction) {
    List<V1NetworkPolicy> applying =
        policies.stream()
            .filter(
                policy ->
                    policy.getSpec() != null
                        && selects(policy.getSpec().getPodSelector())
                        && KubeJson.list(policy.getSpec().getPolicyTypes()).contains(direction))
            .toList();
    boolean open =
        applying.stream()
            .anyMatch(policy -> letsRanksThrough(requireNonNull(policy.getSpec()), direction));
    return open
        ? List.of()
        : applying.stream().map(policy -> String.valueOf(policy.getMetadata().getName())).toList();
  }

  private boolean letsRanksThrough(V1NetworkPolicySpec policy, String direction) {
    return direction.equals("Ingress")
        ? KubeJson.list(policy.getIngress()).stream()
            .anyMatch(rule -> allows(rule.getPorts(), rule.getFrom()))
        : KubeJson.list(policy.getEgress()).stream()
            .anyMatch(rule -> allows(rule.getPorts(), rule.getTo()));
  }

  private boolean allows(
      @Nullable List<V1NetworkPolicyPort> ports, @Nullable List<V1NetworkPolicyPeer> peers) {
    return KubeJson.list(ports).isEmpty()
        && (KubeJson.list(peers).isEmpty()
            || KubeJson.list(peers).stream().anyMatch(this::includesRanks));
  }

  /**
   * A peer that is selected by IP address or by a namespace's labels cannot be evaluated here, so
   * it does not count.
   */
  private boolean includesRanks(V1NetworkPolicyPeer peer) {
    return peer.getIpBlock() == null
        && new NetworkPolicies(Map.of()).selects(peer.getNamespaceSelector())
        && selects(peer.getPodSelector());
  }

  private boolean selects(@Nullable V1LabelSelector selector) {
    return selector == null
        || (podLabels.entrySet().containsAll(KubeJson.map(selector.getMatchLabels()).entrySet())
            && KubeJson.list(selector.getMatchExpressions()).stream().allMatch(this::satisfies));
  }

  private boolean satisfies(V1LabelSelectorRequirement requirement) {
    String value = podLabels.get(requirement.getKey());
    boolean listed = value != null && KubeJson.list(requirement.getValues()).contains(value);
    return switch (requirement.getOperator()) {
      case "In" -> listed;
      case "NotIn" -> !listed;
      case "Exists" -> value != null;
      default -> value == null;
    };
  }
}
