package dev.taorun.platform.kubernetes.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import dev.taorun.CredentialException;
import dev.taorun.model.JobId;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.spi.Launch;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1Secret;
import java.util.Base64;
import java.util.Map;

/** A registry login that is made from {@code NGC_KEY}, for one job. */
final class PullSecret {
  private PullSecret() {}

  static String nameFor(JobId id) {
    return id + "-pull";
  }

  static V1Secret of(Launch launch, String registry, V1ObjectMeta metadata) {
    String key = launch.main().secretVariables().get("NGC_KEY");
    if (key == null) {
      throw new CredentialException(
          "options.kubernetes.ngc_pull_secret is made from NGC_KEY, which is not set.");
    }
    String login =
        Base64.getEncoder().encodeToString(("$oauthtoken:" + key.strip()).getBytes(UTF_8));
    JsonElement config =
        KubeJson.toFullTree(Map.of("auths", Map.of(registry, Map.of("auth", login))));
    return new V1Secret()
        .apiVersion("v1")
        .kind("Secret")
        .metadata(metadata.name(nameFor(launch.id())))
        .type("kubernetes.io/dockerconfigjson")
        .immutable(true)
        .putDataItem(".dockerconfigjson", config.toString().getBytes(UTF_8));
  }
}
