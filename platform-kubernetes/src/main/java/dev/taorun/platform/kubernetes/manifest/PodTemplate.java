package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.JobSpec;
import dev.taorun.spi.Launch;
import io.kubernetes.client.custom.Quantity;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1EmptyDirVolumeSource;
import io.kubernetes.client.openapi.models.V1LocalObjectReference;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import io.kubernetes.client.openapi.models.V1ResourceRequirements;
import io.kubernetes.client.openapi.models.V1Volume;
import io.kubernetes.client.openapi.models.V1VolumeMount;
import java.util.List;
import java.util.Optional;

/** Builds the pod template that every rank uses. Each step handles one concern. */
final class PodTemplate {
  static final String SCRATCH_DIRECTORY = "/taorun/scratch";

  private static final String SCRATCH_VOLUME = "taorun-scratch";

  private final Launch launch;
  private final JobSpec job;
  private final V1ObjectMeta metadata = new V1ObjectMeta();
  private final V1PodSpec pod = new V1PodSpec();
  private final V1Container main;
  private final Optional<V1Container> runner;
  private final V1ResourceRequirements resources = new V1ResourceRequirements();

  private PodTemplate(Launch launch, boolean grownRunner) {
    this.launch = launch;
    this.job = launch.job();
    this.main =
        Containers.running(Marks.MAIN_CONTAINER, launch.main(), launch.id(), "")
            .image(job.image().orElseThrow())
            .resources(resources);
    this.runner = launch.runner().map(sidecar -> RunnerContainer.of(sidecar, launch, grownRunner));
  }

  static V1PodTemplateSpec of(Launch launch, boolean grownRunner) {
    PodTemplate template = new PodTemplate(launch, grownRunner);
    template.lifecycle();
    template.network();
    template.scheduling();
    template.gpus();
    template.resources();
    template.sharedMemory();
    template.files();
    template.runner();
    return new V1PodTemplateSpec()
        .metadata(template.metadata)
        .spec(template.pod.addContainersItem(template.main));
  }

  private void lifecycle() {
    KubernetesOptions options = new KubernetesOptions(job);
    pod.restartPolicy("Never").terminationGracePeriodSeconds(options.gracePeriod().toSeconds());
    options.serviceAccount().ifPresent(pod::serviceAccountName);
    if (launch.origin().owner().isPresent() && options.serviceAccount().isEmpty()) {
      // A remote caller must not get the permissions of the namespace's default service account.
      pod.automountServiceAccountToken(false);
    }
    job.imagePullSecret()
        .ifPresent(name -> pod.addImagePullSecretsItem(new V1LocalObjectReference().name(name)));
    // A service mesh's proxy never exits, so the Job would never end.
    metadata
        .putLabelsItem("sidecar.istio.io/inject", "false")
        .putAnnotationsItem("linkerd.io/inject", "disabled");
    Marks.labels(job).forEach(metadata::putLabelsItem);
  }

  private void network() {
    // With service links, a Service named "master" would set MASTER_PORT, and thousands of Services
    // would overflow the environment.
    pod.enableServiceLinks(false);
    if (job.numNodes() > 1) {
      pod.subdomain(launch.id().value());
    }
  }

  private void scheduling() {
    pod.nodeSelector(job.nodeSelector());
    // Without these, an autoscaler evicts a rank in order to pack its nodes more tightly.
    metadata
        .putAnnotationsItem("karpenter.sh/do-not-disrupt", "true")
        .putAnnotationsItem("cluster-autoscaler.kubernetes.io/safe-to-evict", "false");
  }

  private void gpus() {
    new Gpus(new KubernetesOptions(job)).request(pod, main);
  }

  private void resources() {
    job.cpu().ifPresent(amount -> reserve("cpu", amount));
    job.memory().ifPresent(amount -> reserve("memory", amount));
    job.disk().ifPresent(amount -> reserve("ephemeral-storage", amount));
  }

  private void reserve(String resource, String amount) {
    resources
        .putRequestsItem(resource, new Quantity(amount))
        .putLimitsItem(resource, new Quantity(amount));
  }

  /**
   * Enlarges /dev/shm, because the default of 64 MB kills PyTorch's data loaders with a bus error.
   */
  private void sharedMemory() {
    V1EmptyDirVolumeSource memory = new V1EmptyDirVolumeSource().medium("Memory");
    job.shmSize().map(Quantity::new).ifPresent(memory::sizeLimit);
    pod.addVolumesItem(new V1Volume().name("taorun-shm").emptyDir(memory));
    main.addVolumeMountsItem(new V1VolumeMount().name("taorun-shm").mountPath("/dev/shm"));
  }

  private void files() {
    new ShippedFiles(launch)
        .volume()
        .map(new V1Volume().name("taorun-files")::projected)
        .ifPresent(files -> mount(files, ShippedFiles.DIRECTORY));
    if (job.workdir().isPresent() || !launch.files().isEmpty()) {
      mount(
          new V1Volume().name(SCRATCH_VOLUME).emptyDir(new V1EmptyDirVolumeSource()),
          SCRATCH_DIRECTORY);
    }
  }

  private void runner() {
    runner.ifPresent(pod::addInitContainersItem);
    for (Launch.SharedPath shared :
        launch.runner().map(Launch.Sidecar::sharedPaths).orElse(List.of())) {
      main.addVolumeMountsItem(
          new V1VolumeMount()
              .name(SCRATCH_VOLUME)
              .subPath(shared.place())
              .mountPath(shared.path()));
    }
  }

  private void mount(V1Volume volume, String path) {
    pod.addVolumesItem(volume);
    V1VolumeMount mount = new V1VolumeMount().name(volume.getName()).mountPath(path);
    main.addVolumeMountsItem(mount);
    runner.ifPresent(sidecar -> sidecar.addVolumeMountsItem(mount));
  }
}
