package dev.taorun.kubeflow;

import dev.taorun.model.Value;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Stream;

/** Carries over all of a pod but its command, its variables and its scheduling. */
final class PodSettings {
  /** These mean the same in taorun's pod, so they are copied into the patch. */
  private static final Set<String> POD_KEYS =
      Set.of(
          """
          activeDeadlineSeconds affinity automountServiceAccountToken dnsConfig dnsPolicy
          enableServiceLinks hostAliases hostIPC hostNetwork hostPID hostUsers initContainers nodeName
          os preemptionPolicy readinessGates resourceClaims resources schedulingGates securityContext
          shareProcessNamespace topologySpreadConstraints
          """
              .strip()
              .split("\\s+"));

  private static final Set<String> CONTAINER_KEYS =
      Set.of(
          "envFrom",
          "imagePullPolicy",
          "lifecycle",
          "securityContext",
          "stdin",
          "stdinOnce",
          "tty",
          "volumeDevices",
          "workingDir");
  private static final Set<String> OWN_CONTAINERS =
      Set.of(PodPatch.MAIN_CONTAINER, "taorun-runner");

  private PodSettings() {}

  static void carry(Pod pod, int nodes, JobDraft job) {
    job.set(JobKey.NUM_NODES, nodes);
    Labels.carry(pod.metadata().get("labels"), job);
    pod.metadata()
        .get("annotations")
        .entries()
        .forEach(entry -> job.put(JobKey.ANNOTATIONS, entry.key(), entry.text().orElseThrow()));
    carrySpec(pod.spec(), job);
    carryContainer(pod.container(), job);
    Resources.carry(pod.container().get("resources"), job);
    new Volumes(pod, job).carry();
    if (nodes > 1) {
      keepClusterDns(pod.spec(), job);
    }
    LostFacilities.refuseOperatorLabels(pod);
  }

  private static void carrySpec(Field spec, JobDraft job) {
    // The first is the second's old name, and yields to it.
    job.copy(JobKey.SERVICE_ACCOUNT, spec.get("serviceAccount"));
    job.copy(JobKey.SERVICE_ACCOUNT, spec.get("serviceAccountName"));
    Field grace = spec.get("terminationGracePeriodSeconds");
    grace
        .count()
        .ifPresent(
            seconds -> {
              job.set(JobKey.GRACE_PERIOD, Duration.ofSeconds(seconds));
              grace.note("became 'grace_period', of which the command gets half");
            });
    for (Field secret : spec.get("imagePullSecrets").items()) {
      if (job.has(JobKey.IMAGE_PULL_SECRET)) {
        job.patch().addToPod(secret.key(), secret.verbatim());
      } else {
        job.copy(JobKey.IMAGE_PULL_SECRET, secret.get("name"));
      }
    }
    spec.get("initContainers").items().stream()
        .map(container -> container.get("name"))
        .filter(name -> OWN_CONTAINERS.contains(name.peek()))
        .forEach(name -> name.refuse("taorun has a container of this name; choose another"));
    Stream.of("hostname", "subdomain")
        .forEach(key -> spec.get(key).drop("taorun names the ranks after the job's id"));
    among(spec, POD_KEYS).forEach(field -> job.patch().setOnPod(field.key(), field.verbatim()));
  }

  private static void carryContainer(Field container, JobDraft job) {
    job.set(JobKey.IMAGE, container.get("image").requiredText());
    container.get("name").text().ifPresent(job.patch()::containerWasNamed);
    among(container, CONTAINER_KEYS)
        .forEach(field -> job.patch().setOnContainer(field.key(), field.verbatim()));
    Stream.of("livenessProbe", "readinessProbe", "startupProbe")
        .forEach(
            key ->
                container
                    .get(key)
                    .drop(
                        "a rank's command may start long after its container. To catch a hang, set 'stall_timeout'"));
    container.get("ports").items().forEach(port -> carryPort(port, job));
  }

  /** A port's entry has an effect only if it opens the port on the node, or a Service names it. */
  private static void carryPort(Field port, JobDraft job) {
    if (port.get("name").peek().matches("(pytorch|tf)job-port")
        && !port.get("hostPort").isPresent()) {
      port.settle();
    } else {
      job.patch().addToContainer(port.key(), port.verbatim());
    }
  }

  /** On the node's network, a pod would ask the node's DNS, which does not know the other ranks. */
  private static void keepClusterDns(Field spec, JobDraft job) {
    Field policy = spec.get("dnsPolicy");
    if (spec.get("hostNetwork").isTrue() && policy.peek().matches("(ClusterFirst)?")) {
      job.patch().setOnPod(policy.key(), Value.of("ClusterFirstWithHostNet"));
      policy.note("is now ClusterFirstWithHostNet, so that the ranks find each other");
    }
  }

  private static Stream<Field> among(Field parent, Set<String> keys) {
    return parent.entries().stream()
        .filter(Field::isPresent)
        .filter(field -> keys.contains(field.key()));
  }
}
