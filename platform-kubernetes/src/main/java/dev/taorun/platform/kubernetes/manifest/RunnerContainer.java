package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.JobSpec;
import dev.taorun.spi.Bash;
import dev.taorun.spi.Launch;
import io.kubernetes.client.custom.Quantity;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1EnvVar;
import io.kubernetes.client.openapi.models.V1EnvVarSource;
import io.kubernetes.client.openapi.models.V1ExecAction;
import io.kubernetes.client.openapi.models.V1Lifecycle;
import io.kubernetes.client.openapi.models.V1LifecycleHandler;
import io.kubernetes.client.openapi.models.V1ObjectFieldSelector;
import io.kubernetes.client.openapi.models.V1ResourceRequirements;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The runner as a native sidecar. It starts before the job's image is pulled, and outlives the
 * job's container, so it can upload after an out-of-memory kill.
 */
final class RunnerContainer {
  private static final int CORES_OF_LARGE_JOB = 8;

  // Neither share is a whole number, for which the kubelet's static policy would set cores aside.
  private static final Quantity SMALL_SHARE = new Quantity("500m");
  private static final Quantity LARGE_SHARE = new Quantity("1500m");

  private RunnerContainer() {}

  static V1Container of(Launch.Sidecar sidecar, Launch launch) {
    V1ExecAction prepare =
        new V1ExecAction().command(List.of("/bin/bash", "-c", preparation(sidecar)));
    V1Container runner =
        Containers.running(
                Marks.RUNNER_CONTAINER,
                sidecar.program(),
                launch.id(),
                ShippedFiles.RUNNER_KEY_PREFIX)
            .image(sidecar.image())
            .restartPolicy("Always")
            .resources(resources(launch.job()))
            .lifecycle(new V1Lifecycle().postStart(new V1LifecycleHandler().exec(prepare)));
    return launch.restartsTogether()
        ? runner
            .addEnvItem(ofPod(Launch.Sidecar.NODE_VARIABLE, "spec.nodeName"))
            .addEnvItem(ofPod(Launch.Sidecar.ADDRESS_VARIABLE, "status.podIP"))
        : runner;
  }

  /**
   * Declares the runner's processor in the way that the job's container declares its own, so that a
   * namespace's rules treat both alike. If the job asks for none, neither does the runner, and a
   * LimitRange's defaults apply to both. Otherwise request and limit are equal, which meets any
   * {@code maxLimitRequestRatio} and keeps a Guaranteed pod Guaranteed. An amount that a patch gave
   * the runner is left alone.
   */
  static void reserveCpu(V1Container runner, V1Container main) {
    Quantity ofJob = Containers.resourcesOf(main).get("cpu");
    if (ofJob == null || Containers.resourcesOf(runner).containsKey("cpu")) {
      return;
    }
    Quantity share = ofJob.getNumber().intValue() < CORES_OF_LARGE_JOB ? SMALL_SHARE : LARGE_SHARE;
    runner.resources(
        Objects.requireNonNullElseGet(runner.getResources(), V1ResourceRequirements::new)
            .putRequestsItem("cpu", share)
            .putLimitsItem("cpu", share));
  }

  private static V1EnvVar ofPod(String name, String field) {
    return new V1EnvVar()
        .name(name)
        .valueFrom(new V1EnvVarSource().fieldRef(new V1ObjectFieldSelector().fieldPath(field)));
  }

  /** A quota refuses a pod if any of its containers leaves out a resource that the quota counts. */
  private static V1ResourceRequirements resources(JobSpec job) {
    V1ResourceRequirements resources =
        new V1ResourceRequirements()
            .putRequestsItem("memory", new Quantity("512Mi"))
            .putLimitsItem("memory", new Quantity("512Mi"));
    // A pod's disk limit is the sum of its containers' limits. If only the runner had one, it would
    // limit the whole pod.
    job.disk()
        .ifPresent(unused -> resources.putLimitsItem("ephemeral-storage", new Quantity("256Mi")));
    return resources;
  }

  /**
   * Builds the postStart hook that creates the shared paths. The kubelet finishes this hook before
   * it starts the job's container. If a file to be mounted did not exist by then, the kubelet would
   * create a folder in its place.
   */
  private static String preparation(Launch.Sidecar sidecar) {
    List<String> folders = new ArrayList<>(List.of("control", "work"));
    List<String> files = new ArrayList<>();
    for (Launch.SharedPath shared : sidecar.sharedPaths()) {
      folders.add(
          shared.folder()
              ? shared.place()
              : shared.place().substring(0, shared.place().lastIndexOf('/')));
      if (!shared.folder()) {
        files.add(" && : >>" + Bash.quote(shared.place()));
      }
    }
    return "umask 0 && cd "
        + PodTemplate.SCRATCH_DIRECTORY
        + " && mkdir -p "
        + Bash.words(folders)
        + String.join("", files);
  }
}
