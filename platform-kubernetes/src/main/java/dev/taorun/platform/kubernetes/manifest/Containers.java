package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.JobId;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.spi.Launch;
import io.kubernetes.client.custom.Quantity;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1EnvVar;
import io.kubernetes.client.openapi.models.V1EnvVarSource;
import io.kubernetes.client.openapi.models.V1SecretKeySelector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes containers in which the text of a {@link Launch.Program} arrives unchanged, and reads them.
 */
final class Containers {
  private Containers() {}

  static V1Container running(
      String name, Launch.Program program, JobId secretName, String keyPrefix) {
    V1Container container =
        new V1Container()
            .name(name)
            .command(program.command().stream().map(Containers::escape).toList());
    program
        .variables()
        .forEach(
            (variable, value) ->
                container.addEnvItem(new V1EnvVar().name(variable).value(escape(value))));
    for (String variable : program.secretVariables().keySet()) {
      V1SecretKeySelector key =
          new V1SecretKeySelector().name(secretName.value()).key(keyPrefix + variable);
      container.addEnvItem(
          new V1EnvVar().name(variable).valueFrom(new V1EnvVarSource().secretKeyRef(key)));
    }
    return container;
  }

  static Optional<V1Container> named(String name, @Nullable List<V1Container> containers) {
    return KubeJson.list(containers).stream()
        .filter(container -> name.equals(container.getName()))
        .findFirst();
  }

  /** The container's limit of each resource that it declares, or else its request. */
  static Map<String, Quantity> resourcesOf(V1Container container) {
    Map<String, Quantity> amounts = new HashMap<>();
    if (container.getResources() != null) {
      amounts.putAll(KubeJson.map(container.getResources().getRequests()));
      amounts.putAll(KubeJson.map(container.getResources().getLimits()));
    }
    return amounts;
  }

  /**
   * Escapes dollar signs, because Kubernetes expands {@code $(NAME)} and turns {@code $$} into
   * {@code $}.
   */
  private static String escape(String text) {
    return text.replace("$", "$$");
  }
}
