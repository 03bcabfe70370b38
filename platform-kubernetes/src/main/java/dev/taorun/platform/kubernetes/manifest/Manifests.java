package dev.taorun.platform.kubernetes.manifest;

import static java.util.Objects.requireNonNull;

import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Origin;
import dev.taorun.spi.Placement;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1JobSpec;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1OwnerReference;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import io.kubernetes.client.openapi.models.V1Service;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * All the objects that are created for one job. Most are named after the job's id.
 *
 * @param dependents the objects that the Job will own. If there are any, the Job is created
 *     suspended
 */
public record Manifests(JobId id, V1Job job, List<KubernetesObject> dependents) {
  public static Placement placement(JobId id, JobSpec job) {
    KubernetesOptions options = new KubernetesOptions(job);
    List<String> hosts =
        IntStream.range(0, job.numNodes()).mapToObj(rank -> id + "-" + rank + "." + id).toList();
    Placement.Builder placement =
        Placement.builder(
                hosts,
                "JOB_COMPLETION_INDEX",
                ShippedFiles.DIRECTORY,
                PodTemplate.SCRATCH_DIRECTORY)
            .ownIdentity(options.serviceAccount().isPresent())
            .reportFile("/dev/termination-log")
            .gracePeriod(options.gracePeriod())
            .peerBarrier(HeadlessService.peerBarrier(id, job.numNodes()));
    options.peerTimeout().ifPresent(placement::peerTimeout);
    placement.requeues(options.queue().isPresent());
    options.volumes().stream()
        .filter(Volume::holdsData)
        .forEach(volume -> placement.sharedFolder(volume.mount().getMountPath()));
    return placement.build();
  }

  public static Manifests of(Launch launch, String namespace) {
    JobSpec spec = launch.job();
    Supplier<V1ObjectMeta> metadata =
        () ->
            new V1ObjectMeta()
                .name(launch.id().value())
                .namespace(namespace)
                .labels(Marks.labels(spec));
    ShippedFiles shipped = new ShippedFiles(launch);
    List<KubernetesObject> dependents = new ArrayList<>();
    if (spec.numNodes() > 1) {
      dependents.add(HeadlessService.of(launch.id()).metadata(metadata.get()));
    }
    shipped.secret().ifPresent(secret -> dependents.add(secret.metadata(metadata.get())));
    shipped.configMap().ifPresent(configMap -> dependents.add(configMap.metadata(metadata.get())));

    KubernetesOptions options = new KubernetesOptions(spec);
    options
        .ngcRegistry()
        .ifPresent(registry -> dependents.add(PullSecret.of(launch, registry, metadata.get())));
    options.gang().ifPresent(gang -> dependents.add(gang.podGroup(spec, metadata.get())));

    launch.origin().request().ifPresent(request -> dependents.add(claim(request, metadata.get())));
    V1JobSpec jobSpec =
        new V1JobSpec()
            // No podFailurePolicy: with one, a pod on a dead node is never replaced.
            .backoffLimit(launch.restarts() * spec.numNodes())
            .ttlSecondsAfterFinished((int) Math.min(Integer.MAX_VALUE, options.ttl().toSeconds()))

            // The runner grows only where the submit will see that the nodes have room for it.
            .template(template(launch, spec.gpuCount() > 0 && options.checksCapacity()));
    if (spec.numNodes() > 1) {
      jobSpec.completionMode("Indexed").parallelism(spec.numNodes()).completions(spec.numNodes());
      if (launch.restarts() > 0) {
        // Kubernetes doubles its wait before a replacement with each failed pod of the Job, unless
        // there is a limit per index. This one never ends a Job sooner than the overall limit.
        jobSpec.backoffLimitPerIndex(jobSpec.getBackoffLimit());
      }
    }

    V1Job job =
        new V1Job().apiVersion("batch/v1").kind("Job").metadata(metadata.get()).spec(jobSpec);
    describe(launch, options, job.getMetadata());
    options.queue().ifPresent(queue -> jobSpec.suspend(true));
    Manifests manifests = new Manifests(launch.id(), job, List.copyOf(dependents));
    // The pods could not start before these objects exist. So the Job is suspended even in a dry
    // run, whose manifests someone may apply by hand.
    if (!dependents.isEmpty()) {
      manifests.hold();
    }
    return manifests;
  }

  /**
   * Builds the pod template, with a runner that has grown with the job or with one of the least
   * size.
   */
  public static V1PodTemplateSpec template(Launch launch, boolean grownRunner) {
    return new PodControls(new KubernetesOptions(launch.job()), launch.id(), grownRunner)
        .applyTo(PodTemplate.of(launch, grownRunner));
  }

  /** Suspends the Job, so that it starts no pod until its submit releases it. */
  public void hold() {
    requireNonNull(job.getSpec()).suspend(true);
    job.getMetadata().putAnnotationsItem(Marks.SUBMITTING_ANNOTATION, "true");
  }

  /**
   * Names the empty ConfigMap by which a Job claims an idempotency key. The name depends only on
   * the key, so two Jobs cannot both claim it.
   */
  public static String claimName(Origin.Request request) {
    return "taorun-request-" + request.key();
  }

  private static V1ConfigMap claim(Origin.Request request, V1ObjectMeta metadata) {
    metadata.name(claimName(request));
    return new V1ConfigMap().apiVersion("v1").kind("ConfigMap").immutable(true).metadata(metadata);
  }

  /** Records on the Job the facts about the launch that an observation must report later. */
  private static void describe(Launch launch, KubernetesOptions options, V1ObjectMeta job) {
    launch
        .resultsDir()
        .ifPresent(folder -> job.putAnnotationsItem(Marks.RESULTS_ANNOTATION, folder.toString()));
    if (launch.restartsTogether()) {
      job.putAnnotationsItem(Marks.RESTARTS_ANNOTATION, "true");
    }
    if (launch.leastNodes() < launch.job().numNodes()) {
      job.putAnnotationsItem(Marks.MIN_NODES_ANNOTATION, Integer.toString(launch.leastNodes()));
    }
    Origin origin = launch.origin();
    origin.owner().ifPresent(owner -> job.putAnnotationsItem(Marks.OWNER_ANNOTATION, owner));
    origin
        .request()
        .ifPresent(
            request ->
                job.putLabelsItem(Marks.REQUEST_LABEL, request.key())
                    .putAnnotationsItem(Marks.REQUEST_DIGEST_ANNOTATION, request.digest()));
    options
        .gang()
        .ifPresent(gang -> job.putAnnotationsItem(Gang.ANNOTATION, gang.flavor().toString()));
    options.queue().ifPresent(queue -> job.putLabelsItem(Marks.QUEUE_LABEL, queue));
    if (!options.gpuResource().equals(Marks.GPU_RESOURCE)) {
      job.putAnnotationsItem(Marks.GPU_RESOURCE_ANNOTATION, options.gpuResource());
    }
  }

  public V1PodSpec pod() {
    return requireNonNull(requireNonNull(job.getSpec()).getTemplate().getSpec());
  }

  public boolean hasSidecar() {
    return !KubeJson.list(pod().getInitContainers()).isEmpty();
  }

  public boolean isMultiNode() {
    return dependents.stream().anyMatch(V1Service.class::isInstance);
  }

  /** Makes the Job with this uid the owner of the dependents, so that they are deleted with it. */
  public void adopt(String jobUid) {
    V1OwnerReference owner =
        new V1OwnerReference().apiVersion("batch/v1").kind("Job").name(id.value()).uid(jobUid);
    dependents.forEach(dependent -> dependent.getMetadata().setOwnerReferences(List.of(owner)));
  }

  @Override
  public String toString() {
    return "Manifests[" + id + "]";
  }
}
