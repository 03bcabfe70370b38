package dev.taorun.platform.kubernetes.preflight;

import static java.util.stream.Collectors.joining;

import dev.taorun.PlatformException;
import dev.taorun.model.Check;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Target;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.manifest.KubernetesOptions;
import dev.taorun.platform.kubernetes.manifest.Marks;
import dev.taorun.platform.kubernetes.observe.Advice;
import dev.taorun.platform.kubernetes.submit.Capacity;
import dev.taorun.platform.kubernetes.submit.CapacityGuard;
import dev.taorun.platform.kubernetes.submit.ServerVersion;
import dev.taorun.spi.Parallel;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1Namespace;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The checks that {@code doctor} makes of one cluster and namespace. */
public record ClusterChecks(KubeClient client, Target target) {
  private static final int PARALLEL_CALLS = 6;

  public List<Check> run(Optional<JobSpec> job) {
    ServerVersion version = ServerVersion.of(client.version());
    // Anyone may ask for the version, so this is the first call that really tests the login.
    List<Check> permissions = Permissions.check(client, job);
    List<Supplier<List<Check>>> sections =
        List.of(
            () -> List.of(Check.ok("cluster", "logged in to " + target), version(version, job)),
            () -> List.of(namespace()),
            () -> permissions,
            () -> gpus(job),
            () -> List.of(abandonedJobs()),
            () -> job.map(this::pullSecret).stream().toList(),
            () ->
                job
                    .filter(given -> given.numNodes() > 1)
                    .map(given -> NetworkPolicies.check(client, given))
                    .stream()
                    .toList());
    return Parallel.map(sections, PARALLEL_CALLS, Supplier::get).stream()
        .flatMap(List::stream)
        .toList();
  }

  private static Check version(ServerVersion version, Optional<JobSpec> job) {
    if (!version.isBefore(ServerVersion.OLDEST_SIDECAR_MINOR)) {
      return Check.ok("version", "Kubernetes " + version);
    }
    boolean needsNewer =
        job.filter(
                given ->
                    !given.inputs().isEmpty()
                        || !given.outputs().isEmpty()
                        || given.keepLogs()
                        || given.retries() > 0
                        || given.minNodes().isPresent()
                        || (given.numNodes() > 1
                            && version.isBefore(ServerVersion.OLDEST_MULTI_NODE_MINOR)))
            .isPresent();
    return new Check(
        "version",
        needsNewer ? Check.Level.FAIL : Check.Level.WARN,
        "Kubernetes " + version + "; several nodes need 1.28, and moving data 1.29",
        "Upgrade the cluster.");
  }

  private Check namespace() {
    String name = client.namespace();
    try {
      return client
              .find(() -> client.core().readNamespace(name).buildCall(null), V1Namespace.class)
              .isPresent()
          ? Check.ok("namespace", name + " exists")
          : Check.fail(
              "namespace",
              name + " does not exist",
              "kubectl create namespace " + name + ", or choose another with -n.");
    } catch (PlatformException e) {
      return Check.skip("namespace", "you may not look at namespaces");
    }
  }

  private List<Check> gpus(Optional<JobSpec> job) {
    Optional<Capacity> capacity = new CapacityGuard(client).read();
    if (capacity.isEmpty()) {
      return List.of(
          Check.warn(
              "gpus", CapacityGuard.CANNOT_LIST, "Ask for the ClusterRole in docs/kubernetes.md."));
    }
    Capacity nodes = capacity.get();
    String resource =
        job.map(given -> new KubernetesOptions(given).gpuResource()).orElse(Marks.GPU_RESOURCE);
    int total = nodes.totalGpus(resource);
    if (total == 0) {
      return List.of(Check.warn("gpus", Capacity.noneOf(resource), nodes.howToGetGpus()));
    }
    Check count =
        Check.ok("gpus", total + " allocatable on " + nodes.gpuNodes(resource).size() + " nodes");
    if (job.filter(CapacityGuard::appliesTo).isEmpty()) {
      return List.of(count);
    }
    return List.of(
        count,
        nodes
            .shortfall(job.orElseThrow())
            .map(why -> Check.fail("capacity", why.replace('\n', ' '), ""))
            .orElse(Check.ok("capacity", "the job fits the cluster's nodes")));
  }

  private Check abandonedJobs() {
    String name = "abandoned jobs";
    try {
      String ids =
          client.jobs(Marks.FORMAT_LABEL).stream()
              .filter(Marks::isHalfSubmitted)
              .map(V1Job::getMetadata)
              .filter(job -> job.getDeletionTimestamp() == null)
              .map(V1ObjectMeta::getName)
              .collect(joining(" "));
      return ids.isEmpty()
          ? Check.ok(name, "none")
          : Check.warn(
              name,
              "left suspended by a submit that has not finished: " + ids,
              "taorun cancel " + ids);
    } catch (PlatformException e) {
      return Check.skip(name, "you may not list Jobs");
    }
  }

  private Check pullSecret(JobSpec job) {
    String name = "pull secret";
    boolean fromNgc = job.image().orElse("").startsWith("nvcr.io/");
    if (job.imagePullSecret().isEmpty() && new KubernetesOptions(job).ngcRegistry().isPresent()) {
      return Check.ok(name, "one is made from NGC_KEY");
    }
    if (job.imagePullSecret().isEmpty()) {
      return fromNgc
          ? Check.warn(
              name, "the job names none, and many images on nvcr.io need one", Advice.NGC_RECIPE)
          : Check.ok(name, "the job names none");
    }
    String secret = job.imagePullSecret().get();
    String fix =
        fromNgc
            ? Advice.NGC_RECIPE
            : "Make it with: kubectl create secret docker-registry "
                + secret
                + " -n "
                + client.namespace();
    try {
      return client
          .secret(secret)
          .map(
              found ->
                  String.valueOf(found.getType()).startsWith("kubernetes.io/docker")
                      ? Check.ok(name, secret + " exists")
                      : Check.fail(name, secret + " is not a registry login", fix))
          .orElse(Check.fail(name, "the namespace has no Secret " + secret, fix));
    } catch (PlatformException e) {
      return Check.skip(name, "you may not read Secrets");
    }
  }
}
