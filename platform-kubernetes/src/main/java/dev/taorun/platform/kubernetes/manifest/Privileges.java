package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.Caller;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Finds the settings of a job that give access to resources of the nodes, the namespace or the
 * server. A remote caller needs an allowance for each of them.
 */
public final class Privileges {
  private static final String OPTIONS = "options." + KubernetesOptions.PLATFORM_ID + ".";

  /**
   * Options that are harmless in any job. All others need an allowance, so a newly added option is
   * restricted by default.
   */
  private static final Set<String> OPEN =
      Set.of(
          "grace_period",
          "peer_timeout",
          "ttl",
          "check_capacity",
          "queue",
          "gang",
          "ngc_pull_secret",
          "run_as_user",
          "resources",
          "gpu_resource",
          "avoid_nodes",
          "volumes");

  private Privileges() {}

  /** Returns a problem for each restricted setting that the caller is not allowed to use. */
  public static List<Problem> beyond(Caller caller, JobSpec job) {
    List<Problem> problems = new ArrayList<>();
    job.imagePullSecret()
        .ifPresent(
            name -> require(caller, "image_pull_secret", "image_pull_secret", name, problems));
    job.options()
        .getOrDefault(KubernetesOptions.PLATFORM_ID, Value.emptyMapping())
        .entries()
        .forEach(
            (key, value) -> {
              // A misspelt key is refused later, with a better message.
              if (!OPEN.contains(key)
                  && !value.isNull()
                  && KubernetesOptions.ALL.stream().anyMatch(option -> option.name().equals(key))) {
                require(
                    caller,
                    OPTIONS + key,
                    key,
                    value instanceof Value.Scalar scalar ? scalar.text() : "",
                    problems);
              }
            });
    for (Volume volume : new KubernetesOptions(job).volumes()) {
      if (volume.claim().isEmpty()) {
        require(caller, OPTIONS + "volumes", volume.kind(), volume.sourceName(), problems);
      }
    }
    // Labels with a domain are restricted, because admission webhooks use them to grant privileges
    // such as cloud identities.
    job.labels().keySet().stream()
        .filter(key -> key.contains("/") && !key.startsWith("app.kubernetes.io/"))
        .forEach(key -> require(caller, "labels." + key, "labels", key, problems));
    return problems;
  }

  private static void require(
      Caller caller, String field, String key, String value, List<Problem> problems) {
    if (!caller.isAllowed(key, value)) {
      problems.add(
          Problem.of(
              field,
              "you may not use this; the server's operator can allow '"
                  + key
                  + (value.isEmpty() ? "" : "=" + value)
                  + "'"));
    }
  }
}
