package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.Value;
import io.kubernetes.client.openapi.models.V1ConfigMapVolumeSource;
import io.kubernetes.client.openapi.models.V1HostPathVolumeSource;
import io.kubernetes.client.openapi.models.V1NFSVolumeSource;
import io.kubernetes.client.openapi.models.V1PersistentVolumeClaimVolumeSource;
import io.kubernetes.client.openapi.models.V1SecretVolumeSource;
import io.kubernetes.client.openapi.models.V1Volume;
import io.kubernetes.client.openapi.models.V1VolumeMount;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An entry of {@code options.kubernetes.volumes}. The source and the mount get their names later,
 * when they are added to the pod.
 */
public record Volume(String kind, String sourceName, V1Volume source, V1VolumeMount mount) {
  private static final List<String> KINDS =
      List.of("pvc", "nfs", "host_path", "config_map", "secret");

  static Volume parse(Value value) {
    Stream<String> keys =
        Stream.concat(KINDS.stream(), Stream.of("mount_path", "sub_path", "read_only"));
    Block block = Block.of(value, keys.toArray(String[]::new));
    List<String> kinds = KINDS.stream().filter(kind -> block.keys().get(kind).isPresent()).toList();
    if (kinds.size() != 1) {
      throw new IllegalArgumentException(
          "each volume needs exactly one of " + String.join(", ", KINDS));
    }
    String path = block.required("mount_path");
    if (!path.startsWith("/") || path.matches("/|/taorun(/.*)?")) {
      throw new IllegalArgumentException(
          "'mount_path' must be an absolute path outside /taorun, not '" + path + "'");
    }
    V1VolumeMount mount =
        new V1VolumeMount().mountPath(path).subPath(block.text("sub_path").orElse(null));
    block.oneOf("read_only", "true", "false").map(Boolean::valueOf).ifPresent(mount::readOnly);
    String kind = kinds.get(0);
    V1Volume source = sourceOf(kind, block);
    V1NFSVolumeSource nfs = source.getNfs();
    return new Volume(
        kind,
        nfs == null ? block.required(kind) : nfs.getServer() + ":" + nfs.getPath(),
        source,
        mount);
  }

  /** Whether it can hold inputs or results, and so is mounted in the runner too. */
  boolean holdsData() {
    return source.getConfigMap() == null && source.getSecret() == null;
  }

  public Optional<String> claim() {
    return Optional.ofNullable(source.getPersistentVolumeClaim())
        .map(V1PersistentVolumeClaimVolumeSource::getClaimName);
  }

  private static V1Volume sourceOf(String kind, Block block) {
    Value value = block.keys().get(kind).orElseThrow();
    return switch (kind) {
      case "pvc" ->
          new V1Volume()
              .persistentVolumeClaim(
                  new V1PersistentVolumeClaimVolumeSource().claimName(Block.objectName(value)));
      case "config_map" ->
          new V1Volume().configMap(new V1ConfigMapVolumeSource().name(Block.objectName(value)));
      case "secret" ->
          new V1Volume().secret(new V1SecretVolumeSource().secretName(Block.objectName(value)));
      case "host_path" ->
          new V1Volume().hostPath(new V1HostPathVolumeSource().path(block.required(kind)));
      default -> {
        Block nfs = Block.of(value, "server", "path");
        yield new V1Volume()
            .nfs(new V1NFSVolumeSource().server(nfs.required("server")).path(nfs.required("path")));
      }
    };
  }
}
