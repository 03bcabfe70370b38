package dev.taorun.platform.kubernetes.preflight;

import static java.util.stream.Collectors.joining;

import dev.taorun.model.Check;
import dev.taorun.model.JobSpec;
import dev.taorun.platform.kubernetes.client.AddOns;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.manifest.KubernetesOptions;
import dev.taorun.spi.Parallel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Asks the API server for each permission that taorun uses in a namespace. */
final class Permissions {
  private static final int PARALLEL_CALLS = 4;

  /** A permission that taorun uses. If it is optional, {@code lost} says what fails without it. */
  private record Need(String group, String resource, List<String> verbs, Optional<String> lost) {
    Need(String group, String resource, String... verbs) {
      this(group, resource, List.of(verbs), Optional.empty());
    }

    Need optional(String loss) {
      return new Need(group, resource, verbs, Optional.of(loss));
    }
  }

  private static final List<Need> NEEDS =
      List.of(
          new Need("batch", "jobs", "create", "get", "list", "watch", "patch", "delete"),
          new Need("", "pods", "get", "list", "watch"),
          new Need("", "pods/log", "get"),
          new Need("", "services", "create"),
          new Need("", "configmaps", "create"),
          new Need("", "secrets", "create"),
          new Need("", "secrets", "get").optional("no log tail is saved for jobs with secrets"),
          new Need("", "events", "list").optional("some waits cannot be explained"));

  private Permissions() {}

  static List<Check> check(KubeClient client, Optional<JobSpec> job) {
    List<Need> needs = new ArrayList<>(NEEDS);
    job.map(KubernetesOptions::new).ifPresent(options -> needs.addAll(needsOf(options)));
    return Parallel.map(needs, PARALLEL_CALLS, need -> check(client, need));
  }

  private static List<Need> needsOf(KubernetesOptions options) {
    List<Need> needs = new ArrayList<>();
    if (options.volumes().stream().anyMatch(volume -> volume.claim().isPresent())) {
      needs.add(
          new Need("", "persistentvolumeclaims", "get").optional("a missing claim is not refused"));
    }
    if (options.queue().isPresent()) {
      needs.add(
          new Need(AddOns.KUEUE, "localqueues", "list").optional("a missing queue is not refused"));
      needs.add(
          new Need(AddOns.KUEUE, "workloads", "list")
              .optional("a wait in the queue cannot be explained"));
    }
    options
        .gang()
        .ifPresent(
            gang ->
                needs.add(new Need(gang.flavor().group(), AddOns.POD_GROUPS, "create", "list")));
    return needs;
  }

  private static Check check(KubeClient client, Need need) {
    String name = "permission " + need.resource();
    String denied =
        need.verbs().stream()
            .filter(verb -> !client.isAllowed(verb, need.group(), need.resource()))
            .collect(joining(", "));
    if (denied.isEmpty()) {
      return Check.ok(name, String.join(", ", need.verbs()));
    }
    String message = "you may not " + denied + need.lost().map(lost -> ", so " + lost).orElse("");
    return new Check(
        name,
        need.lost().isPresent() ? Check.Level.WARN : Check.Level.FAIL,
        message,
        "Ask for the Role in docs/kubernetes.md.");
  }
}
