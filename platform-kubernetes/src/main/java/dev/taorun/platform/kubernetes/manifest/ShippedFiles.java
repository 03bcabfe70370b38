package dev.taorun.platform.kubernetes.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.spi.Launch;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ConfigMapProjection;
import io.kubernetes.client.openapi.models.V1KeyToPath;
import io.kubernetes.client.openapi.models.V1ProjectedVolumeSource;
import io.kubernetes.client.openapi.models.V1Secret;
import io.kubernetes.client.openapi.models.V1SecretProjection;
import io.kubernetes.client.openapi.models.V1VolumeProjection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The Secret and ConfigMap that carry a job's secret variables and its small files. */
public final class ShippedFiles {
  static final String DIRECTORY = "/taorun/files";

  /**
   * The runner's variables get separate keys, because the job may give the same names other values.
   */
  static final String RUNNER_KEY_PREFIX = "runner.";

  /** No variable's name contains a dot, so these prefixed keys cannot clash with a variable's. */
  private static final String FILE_KEY_PREFIX = "file.";

  private static final int EXECUTABLE_MODE = 0755;

  private final Launch launch;

  ShippedFiles(Launch launch) {
    this.launch = launch;
  }

  /** Whether a key of the job's Secret holds a variable's value. */
  public static boolean isVariable(String key) {
    return !key.startsWith(FILE_KEY_PREFIX);
  }

  Optional<V1Secret> secret() {
    Map<String, byte[]> data = new LinkedHashMap<>();
    putVariables(data, "", launch.main());
    launch.runner().ifPresent(runner -> putVariables(data, RUNNER_KEY_PREFIX, runner.program()));
    files(true).forEach((key, file) -> data.put(key, file.content()));
    return data.isEmpty()
        ? Optional.empty()
        : Optional.of(new V1Secret().apiVersion("v1").kind("Secret").immutable(true).data(data));
  }

  private static void putVariables(Map<String, byte[]> data, String prefix, Launch.Program from) {
    from.secretVariables().forEach((name, value) -> data.put(prefix + name, value.getBytes(UTF_8)));
  }

  Optional<V1ConfigMap> configMap() {
    V1ConfigMap configMap = new V1ConfigMap().apiVersion("v1").kind("ConfigMap").immutable(true);
    files(false)
        .forEach(
            (key, file) -> {
              // Store valid UTF-8 as text, so that a dry run shows the spec in readable form.
              String text = new String(file.content(), UTF_8);
              if (Arrays.equals(text.getBytes(UTF_8), file.content())) {
                configMap.putDataItem(key, text);
              } else {
                configMap.putBinaryDataItem(key, file.content());
              }
            });
    return files(false).isEmpty() ? Optional.empty() : Optional.of(configMap);
  }

  /** The volume that shows the files at their paths. */
  Optional<V1ProjectedVolumeSource> volume() {
    String name = launch.id().value();
    V1ProjectedVolumeSource volume = new V1ProjectedVolumeSource();
    if (!files(true).isEmpty()) {
      volume.addSourcesItem(
          new V1VolumeProjection().secret(new V1SecretProjection().name(name).items(items(true))));
    }
    if (!files(false).isEmpty()) {
      volume.addSourcesItem(
          new V1VolumeProjection()
              .configMap(new V1ConfigMapProjection().name(name).items(items(false))));
    }
    return launch.files().isEmpty() ? Optional.empty() : Optional.of(volume);
  }

  private List<V1KeyToPath> items(boolean secret) {
    List<V1KeyToPath> items = new ArrayList<>();
    files(secret)
        .forEach(
            (key, file) ->
                items.add(
                    new V1KeyToPath()
                        .key(key)
                        .path(file.path())
                        .mode(file.isExecutable() ? EXECUTABLE_MODE : null)));
    return items;
  }

  private Map<String, Launch.ShippedFile> files(boolean secret) {
    Map<String, Launch.ShippedFile> byKey = new LinkedHashMap<>();
    launch.files().stream()
        .filter(file -> file.isSecret() == secret)
        .forEach(file -> byKey.put(FILE_KEY_PREFIX + byKey.size(), file));
    return byKey;
  }
}
