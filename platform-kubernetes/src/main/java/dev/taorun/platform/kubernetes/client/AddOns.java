package dev.taorun.platform.kubernetes.client;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads the objects of Kueue, Karpenter and the gang schedulers, which a cluster may not have. */
public record AddOns(KubeClient client) {
  public static final String POD_GROUPS = "podgroups";

  public static final String KUEUE = "kueue.x-k8s.io";
  private static final List<String> KUEUE_VERSIONS = List.of("v1beta2", "v1beta1");

  /** Whether the queue exists; empty if Kueue is not installed. */
  public Optional<Boolean> hasLocalQueue(String name) {
    return ofKueue("localqueues", "metadata.name=" + name, "").map(queues -> !queues.isEmpty());
  }

  /** Whether Karpenter adds the cluster's nodes. Every user may ask which APIs a cluster has. */
  public boolean hasKarpenter() {
    KubeClient.Operation discovery =
        () -> client.custom().getAPIResources("karpenter.sh", "v1").buildCall(null);
    return client.callUnless(Set.of(403, 404), discovery, JsonObject.class).isPresent();
  }

  public Optional<JsonObject> workloadOf(String jobUid) {
    return ofKueue("workloads", "", KUEUE + "/job-uid=" + jobUid).stream()
        .flatMap(List::stream)
        .findFirst();
  }

  /** The objects that the selectors match; empty if the cluster has no such kind. */
  public Optional<List<JsonObject>> list(
      String group, String version, String plural, String fields, String labels) {
    return client
        .find(
            () ->
                client
                    .custom()
                    .listNamespacedCustomObject(group, version, client.namespace(), plural)
                    .fieldSelector(fields)
                    .labelSelector(labels)
                    .buildCall(null),
            JsonObject.class)
        .map(
            list ->
                list.get("items") instanceof JsonArray items
                    ? items.asList().stream().map(JsonElement::getAsJsonObject).toList()
                    : List.of());
  }

  private Optional<List<JsonObject>> ofKueue(String plural, String fields, String labels) {
    for (String version : KUEUE_VERSIONS) {
      Optional<List<JsonObject>> found = list(KUEUE, version, plural, fields, labels);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }
}
