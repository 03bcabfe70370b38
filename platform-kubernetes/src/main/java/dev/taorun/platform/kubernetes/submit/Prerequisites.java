package dev.taorun.platform.kubernetes.submit;

import com.google.gson.JsonObject;
import dev.taorun.PlatformException;
import dev.taorun.model.JobSpec;
import dev.taorun.platform.kubernetes.client.AddOns;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.manifest.Gang;
import dev.taorun.platform.kubernetes.manifest.KubernetesOptions;
import io.kubernetes.client.openapi.models.V1Service;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Refuses a job that names a claim, a queue or a scheduler that does not exist, because the job
 * would wait for ever.
 */
record Prerequisites(KubeClient client, Consumer<String> notices) {
  void enforce(JobSpec job) {
    KubernetesOptions options = new KubernetesOptions(job);
    AddOns addOns = new AddOns(client);
    options.volumes().stream()
        .flatMap(volume -> volume.claim().stream())
        .distinct()
        .forEach(claim -> check("the claim " + claim, () -> claimProblem(claim)));
    options
        .queue()
        .ifPresent(queue -> check("the queue " + queue, () -> queueProblem(addOns, queue)));
    options
        .gang()
        .map(Gang::flavor)
        .ifPresent(flavor -> check("the scheduler " + flavor, () -> gangProblem(addOns, flavor)));
  }

  /**
   * Refuses a TAO action whose ranks would have only IPv6 names. The API server chooses a Service's
   * address family, so this is known only once the job's Service is made.
   */
  static void requireUsableAddresses(JobSpec job, V1Service service) {
    boolean onlyIpv6 =
        service.getSpec() != null && List.of("IPv6").equals(service.getSpec().getIpFamilies());
    if (onlyIpv6 && job.action().isPresent()) {
      throw PlatformException.refused(
          "This cluster's Services have IPv6 addresses, and TAO looks rank 0 up by IPv4 only, so each"
              + " node would train by itself. Run the action with --nodes 1, or on a cluster whose"
              + " first address family is IPv4.");
    }
  }

  private Optional<String> claimProblem(String claim) {
    KubeClient.Operation read =
        () ->
            client
                .core()
                .readNamespacedPersistentVolumeClaim(claim, client.namespace())
                .buildCall(null);
    return client.find(read, JsonObject.class).isPresent()
        ? Optional.empty()
        : Optional.of(
            "The namespace "
                + client.namespace()
                + " has no PersistentVolumeClaim "
                + claim
                + ". Create it, or correct options.kubernetes.volumes.");
  }

  private Optional<String> queueProblem(AddOns addOns, String queue) {
    Optional<Boolean> exists = addOns.hasLocalQueue(queue);
    if (exists.isEmpty()) {
      return Optional.of(
          "Kueue is not installed, so nothing would start a job in the queue "
              + queue
              + ". Install it, or remove options.kubernetes.queue.");
    }
    return exists.get()
        ? Optional.empty()
        : Optional.of(
            "The namespace "
                + client.namespace()
                + " has no LocalQueue "
                + queue
                + ". 'kubectl get localqueues' lists them.");
  }

  private static Optional<String> gangProblem(AddOns addOns, Gang.Flavor flavor) {
    return addOns
            .list(flavor.group(), flavor.version(), AddOns.POD_GROUPS, "metadata.name=none", "")
            .isPresent()
        ? Optional.empty()
        : Optional.of(
            "The cluster has no CRD podgroups."
                + flavor.group()
                + ". Install "
                + flavor
                + ", or remove options.kubernetes.gang.");
  }

  /** Runs one check. If the user may not read the object, it only warns. */
  private void check(String what, Supplier<Optional<String>> look) {
    Optional<Optional<String>> answer = KubeClient.unlessRefused(look);
    if (answer.isEmpty()) {
      notices.accept("You may not look up " + what + ", so it was not checked.");
    } else if (answer.get().isPresent()) {
      throw PlatformException.refused(answer.get().get());
    }
  }
}
