package dev.taorun.platform.kubernetes.manifest;

import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fields that the PodGroups of Volcano and of coscheduling have in common, and Volcano's own.
 */
public record PodGroup(String apiVersion, String kind, V1ObjectMeta metadata, Spec spec)
    implements KubernetesObject {
  record Spec(
      int minMember,
      Map<String, String> minResources,
      @Nullable String queue,
      @Nullable String priorityClassName) {}

  @Override
  public String getApiVersion() {
    return apiVersion;
  }

  @Override
  public String getKind() {
    return kind;
  }

  @Override
  public V1ObjectMeta getMetadata() {
    return metadata;
  }
}
