package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.JobId;
import dev.taorun.spi.Launch;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1EnvVar;
import io.kubernetes.client.openapi.models.V1EnvVarSource;
import io.kubernetes.client.openapi.models.V1SecretKeySelector;

/** Puts a {@link Launch.Program} into a container so that its text arrives unchanged. */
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

  /**
   * Escapes dollar signs, because Kubernetes expands {@code $(NAME)} and turns {@code $$} into
   * {@code $}.
   */
  private static String escape(String text) {
    return text.replace("$", "$$");
  }
}
