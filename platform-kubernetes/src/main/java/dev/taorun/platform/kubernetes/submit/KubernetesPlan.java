package dev.taorun.platform.kubernetes.submit;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonObject;
import dev.taorun.KeyReusedException;
import dev.taorun.PlatformException;
import dev.taorun.TaorunException;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import dev.taorun.platform.kubernetes.client.AddOns;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.KubernetesOptions;
import dev.taorun.platform.kubernetes.manifest.Manifests;
import dev.taorun.platform.kubernetes.manifest.Marks;
import dev.taorun.platform.kubernetes.manifest.NodeAvoidance;
import dev.taorun.platform.kubernetes.manifest.PodGroup;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Origin;
import dev.taorun.spi.Platform;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.openapi.apis.CoreV1Api;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import io.kubernetes.client.openapi.models.V1Secret;
import io.kubernetes.client.openapi.models.V1Service;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Creates a job's objects. The Job is created first, suspended, and is released last. So a client
 * that dies midway leaves nothing that holds a GPU and nothing without an owner, and a job that is
 * canceled midway never gets a pod.
 */
public final class KubernetesPlan implements Platform.Plan {

  private static final int CONFLICT = 409;

  private final Manifests manifests;
  private final Launch launch;
  private final JobSpec job;
  private final Optional<Origin.Request> request;
  private final boolean repeatable;
  private final Consumer<String> notices;
  private final Supplier<KubeClient> connection;
  private final ClusterFacts facts;

  public KubernetesPlan(
      Manifests manifests,
      Launch launch,
      Supplier<KubeClient> connection,
      ClusterFacts facts,
      Consumer<String> notices) {
    this.facts = facts;
    this.launch = launch;
    this.job = launch.job();
    this.request = launch.origin().request();
    this.repeatable = launch.isRepeatable();
    this.notices = notices;
    this.manifests = manifests;
    this.connection = connection;
  }

  @Override
  public List<Value> resources() {
    manifests.adopt("assigned-when-the-job-is-created");
    return Stream.concat(Stream.of(manifests.job()), manifests.dependents().stream())
        .map(KubernetesPlan::describe)
        .toList();
  }

  @Override
  public void submit() {
    if (!submitUnless(() -> false)) {
      throw PlatformException.refused(
          "Job " + manifests.id() + " was canceled while it was being submitted.");
    }
  }

  @Override
  public boolean submitUnless(BooleanSupplier canceled) {
    KubeClient client = connection.get();
    check(client);
    adaptAvoidance(client);
    SubmitHold hold = SubmitHold.place(manifests);
    V1Job created = createJob(client);
    Map<String, String> marks = KubeJson.map(created.getMetadata().getAnnotations());
    if (request.isPresent()
        && !request.get().digest().equals(marks.get(Marks.REQUEST_DIGEST_ANNOTATION))) {
      throw new KeyReusedException();
    }
    // An earlier try of the same request has already finished this submit.
    if (repeatable && !Marks.isHalfSubmitted(created)) {
      return true;
    }
    try {
      manifests.adopt(requireNonNull(created.getMetadata().getUid()));
      // These go one by one, because a second connection costs more than a second request.
      manifests.dependents().forEach(dependent -> create(client, dependent));
      request.ifPresent(own -> requireClaim(client, own));
      return !canceled.getAsBoolean()
          && isWanted(client.patchJob(manifests.id(), hold.release(created)));
    } catch (TaorunException e) {
      // Do not undo the Job after an outage. Another try of the same request may have finished it,
      // or still can.
      if (repeatable && e instanceof PlatformException lost && lost.isUnreachable()) {
        throw PlatformException.unanswered(String.valueOf(lost.getMessage()), lost);
      }
      // Another try may have finished the Job despite this error, because a full quota refuses a
      // duplicate object before the API server notices that it is a duplicate.
      if (!repeatable || e instanceof KeyReusedException || !isFinished(client)) {
        throw undo(client, e);
      }
      return true;
    }
  }

  /**
   * A cancel from another machine shows only in the Job, which is then being deleted or is gone.
   */
  private static boolean isWanted(Optional<V1Job> job) {
    return job.isPresent()
        && job.map(V1Job::getMetadata).map(V1ObjectMeta::getDeletionTimestamp).isEmpty();
  }

  private void check(KubeClient client) {
    if (manifests.hasSidecar()) {
      facts
          .version()
          .require(
              ServerVersion.OLDEST_SIDECAR_MINOR,
              "A job that moves data",
              "remove its inputs, outputs and keep_logs");
    } else if (manifests.isMultiNode()) {
      facts
          .version()
          .require(
              ServerVersion.OLDEST_MULTI_NODE_MINOR,
              "A job on several nodes",
              "run it with --nodes 1");
    }
    new Prerequisites(client, notices).enforce(job);
    CapacityGuard.enforce(job, facts, notices);
    if (manifests.hasSidecar() && CapacityGuard.appliesTo(job)) {
      fitRunner();
    }
  }

  /** A grown runner must not cost the job a place, so it shrinks wherever it might. */
  private void fitRunner() {
    V1PodTemplateSpec least = Manifests.template(launch, false);
    Optional<Capacity> nodes = facts.capacity();
    if (nodes
        .filter(known -> known.holdsAsMany(job, manifests.pod(), requireNonNull(least.getSpec())))
        .isEmpty()) {
      requireNonNull(manifests.job().getSpec()).template(least);
    }
    nodes
        .flatMap(known -> known.shortfallOfRunner(job, manifests.pod()))
        .ifPresent(
            why -> {
              throw PlatformException.refused(why);
            });
  }

  private void adaptAvoidance(KubeClient client) {
    NodeAvoidance avoidance = new NodeAvoidance(new KubernetesOptions(job).avoidedNodes());
    if (avoidance.nodes().isEmpty()) {
      return;
    }
    if (new AddOns(client).hasKarpenter()) {
      avoidance.soften(manifests.pod());
      notices.accept(NodeAvoidance.ONLY_A_PREFERENCE);
    } else {
      facts.capacity().ifPresent(known -> avoidance.useLabelsOf(known.nodes(), manifests.pod()));
    }
  }

  private boolean isFinished(KubeClient client) {
    return client.job(manifests.id()).filter(made -> !Marks.isHalfSubmitted(made)).isPresent();
  }

  /**
   * Jobs with different names can race for one idempotency key. The key belongs to the Job that
   * owns the claim's ConfigMap.
   */
  private void requireClaim(KubeClient client, Origin.Request own) {
    String name = Manifests.claimName(own);
    Optional<V1ConfigMap> claim =
        client.find(
            () -> client.core().readNamespacedConfigMap(name, client.namespace()).buildCall(null),
            V1ConfigMap.class);
    if (claim.isEmpty()) {
      // A claim is deleted with its Job. If it was this Job that was deleted, the release step will
      // report the cancel.
      if (isWanted(client.job(manifests.id()))) {
        throw conflict();
      }
    } else if (KubeJson.list(claim.get().getMetadata().getOwnerReferences()).stream()
        .noneMatch(owner -> manifests.id().value().equals(owner.getName()))) {
      throw new KeyReusedException();
    }
  }

  /**
   * Creates the Job, or returns the existing one after a conflict. A conflict means that an earlier
   * try succeeded: either its reply was lost, or it was another submit of the same request.
   */
  private V1Job createJob(KubeClient client) {
    KubeClient.Operation creation =
        () ->
            client.batch().createNamespacedJob(client.namespace(), manifests.job()).buildCall(null);
    return client
        .callUnless(CONFLICT, creation, V1Job.class)
        .or(() -> client.job(manifests.id()))
        .orElseThrow(this::conflict);
  }

  private PlatformException conflict() {
    return PlatformException.refused(
        "Kubernetes reported a conflict over the Job " + manifests.id() + "; submit again.");
  }

  private void create(KubeClient client, KubernetesObject dependent) {
    CoreV1Api core = client.core();
    if (dependent instanceof V1Service service) {
      client
          .create(
              () -> core.createNamespacedService(client.namespace(), service).buildCall(null),
              V1Service.class)
          .ifPresent(made -> Prerequisites.requireUsableAddresses(job, made));
      return;
    }
    KubeClient.Operation creation =
        () -> {
          if (dependent instanceof PodGroup group) {
            String[] api = group.apiVersion().split("/", 2);
            return client
                .custom()
                .createNamespacedCustomObject(
                    api[0], api[1], client.namespace(), AddOns.POD_GROUPS, group)
                .buildCall(null);
          }
          if (dependent instanceof V1Secret secret) {
            return core.createNamespacedSecret(client.namespace(), secret).buildCall(null);
          }
          return core.createNamespacedConfigMap(client.namespace(), (V1ConfigMap) dependent)
              .buildCall(null);
        };
    client.create(creation, JsonObject.class);
  }

  private TaorunException undo(KubeClient client, TaorunException failure) {
    try {
      new JobCanceler(client).discard(manifests.id());
    } catch (TaorunException e) {
      failure.addSuppressed(e);
      return PlatformException.unanswered(
          failure.getMessage() + "\nThe half-made Job could not be removed; cancel it.", failure);
    }
    return failure instanceof PlatformException lost && lost.mayHaveActed()
        ? PlatformException.unreachable(String.valueOf(lost.getMessage()), lost)
        : failure;
  }

  private static Value describe(KubernetesObject resource) {
    JsonObject tree = KubeJson.toTree(resource);
    if (resource instanceof V1Secret) {
      JsonObject masked = new JsonObject();
      tree.remove("data")
          .getAsJsonObject()
          .keySet()
          .forEach(key -> masked.addProperty(key, "********"));
      tree.add("stringData", masked);
    }
    JsonObject headFirst = new JsonObject();
    List.of("apiVersion", "kind", "metadata").forEach(key -> headFirst.add(key, tree.remove(key)));
    tree.asMap().forEach(headFirst::add);
    return KubeJson.toValue(headFirst);
  }
}
