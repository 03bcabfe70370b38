package dev.taorun.platform.kubernetes.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.taorun.model.JobId;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.ShippedFiles;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1Secret;
import java.util.Map;
import java.util.Optional;

/** Reads a live job's secret variables back from its Secret. */
public record JobSecrets(KubeClient client) {
  /** Returns empty if the job has secret variables that cannot be read. */
  public Optional<Map<String, String>> read(JobId id) {
    return KubeClient.unlessRefused(() -> fetch(id)).orElse(Optional.empty());
  }

  private Optional<Map<String, String>> fetch(JobId id) {
    Optional<V1Job> job = client.job(id);
    if (job.isPresent() && !usesSecret(job.get())) {
      return Optional.of(Map.of());
    }
    return client.secret(id.value()).map(JobSecrets::variables);
  }

  private static boolean usesSecret(V1Job job) {
    return new JobView(job)
        .variables().stream()
            .anyMatch(
                variable ->
                    variable.getValueFrom() != null
                        && variable.getValueFrom().getSecretKeyRef() != null);
  }

  public static Map<String, String> variables(V1Secret secret) {
    return KubeJson.map(secret.getData()).entrySet().stream()
        .filter(entry -> ShippedFiles.isVariable(entry.getKey()))
        .collect(
            toMap(
                Map.Entry::getKey,
                entry -> entry.getValue() == null ? "" : new String(entry.getValue(), UTF_8)));
  }
}
