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

/**
 * The runner as a native sidecar. It starts before the job's image is pulled, and outlives the
 * job's container, so it can upload after an out-of-memory kill.
 */
final class RunnerContainer {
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

  private static V1EnvVar ofPod(String name, String field) {
    return new V1EnvVar()
        .name(name)
        .valueFrom(new V1EnvVarSource().fieldRef(new V1ObjectFieldSelector().fieldPath(field)));
  }

  /** A quota refuses a pod if any of its containers leaves out a resource that the quota counts. */
  private static V1ResourceRequirements resources(JobSpec job) {
    V1ResourceRequirements resources =
        new V1ResourceRequirements()
            .putRequestsItem("cpu", new Quantity("100m"))
            .putLimitsItem("cpu", new Quantity("2"))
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
