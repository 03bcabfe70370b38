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
import io.kubernetes.client.openapi.models.V1ResourceFieldSelector;
import io.kubernetes.client.openapi.models.V1ResourceRequirements;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The runner as a native sidecar. It starts before the job's image is pulled, and outlives the
 * job's container, so it can upload after an out-of-memory kill.
 */
final class RunnerContainer {

  private RunnerContainer() {}

  static V1Container of(Launch.Sidecar sidecar, Launch launch, boolean grown) {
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
            .resources(resources(launch.job(), grown))
            .addEnvItem(ofLimit(Launch.Sidecar.MEBIBYTES_VARIABLE, "memory", "1Mi"))
            .addEnvItem(ofLimit(Launch.Sidecar.CORES_VARIABLE, "cpu", "1"))
            .lifecycle(new V1Lifecycle().postStart(new V1LifecycleHandler().exec(prepare)));
    return launch.restartsTogether()
        ? runner
            .addEnvItem(ofPod(Launch.Sidecar.NODE_VARIABLE, "spec.nodeName"))
            .addEnvItem(ofPod(Launch.Sidecar.ADDRESS_VARIABLE, "status.podIP"))
        : runner;
  }

  /**
   * Declares the runner's processor after any patch, which may have changed the job's. An amount
   * that the patch gave the runner is left alone.
   */
  static void reserveCpu(
      V1Container runner, V1Container main, KubernetesOptions options, boolean grown) {
    if (!Containers.resourcesOf(runner).containsKey("cpu")) {
      options
          .runnerSize()
          .or(RunnerSize.beside(Containers.resourcesOf(main), grown))
          .cpu()
          .ifPresent(
              share ->
                  runner.resources(
                      Objects.requireNonNullElseGet(
                              runner.getResources(), V1ResourceRequirements::new)
                          .putRequestsItem("cpu", share)
                          .putLimitsItem("cpu", share)));
    }
  }

  /** The kubelet gives the limit that is in force, or what the node has if there is none. */
  private static V1EnvVar ofLimit(String name, String resource, String unit) {
    return new V1EnvVar()
        .name(name)
        .valueFrom(
            new V1EnvVarSource()
                .resourceFieldRef(
                    new V1ResourceFieldSelector()
                        .resource("limits." + resource)
                        .divisor(new Quantity(unit))));
  }

  private static V1EnvVar ofPod(String name, String field) {
    return new V1EnvVar()
        .name(name)
        .valueFrom(new V1EnvVarSource().fieldRef(new V1ObjectFieldSelector().fieldPath(field)));
  }

  /** A quota refuses a pod if any of its containers leaves out a resource that the quota counts. */
  private static V1ResourceRequirements resources(JobSpec job, boolean grown) {
    Map<String, Quantity> ofJob =
        job.memory().map(size -> Map.of("memory", new Quantity(size))).orElse(Map.of());
    Quantity memory =
        new KubernetesOptions(job)
            .runnerSize()
            .or(RunnerSize.beside(ofJob, grown))
            .memory()
            .orElseThrow();
    V1ResourceRequirements resources =
        new V1ResourceRequirements()
            .putRequestsItem("memory", memory)
            .putLimitsItem("memory", memory);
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
