package dev.taorun.platform.kubernetes.manifest;

import static java.util.Objects.requireNonNull;

import dev.taorun.model.JobId;
import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.custom.Quantity;
import io.kubernetes.client.openapi.models.V1Capabilities;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1EnvVar;
import io.kubernetes.client.openapi.models.V1LocalObjectReference;
import io.kubernetes.client.openapi.models.V1PodSecurityContext;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import io.kubernetes.client.openapi.models.V1SeccompProfile;
import io.kubernetes.client.openapi.models.V1SecurityContext;
import io.kubernetes.client.openapi.models.V1Toleration;
import io.kubernetes.client.openapi.models.V1VolumeMount;
import java.util.List;
import java.util.stream.Stream;

/** Applies {@code options.kubernetes} to the pod. An option that is not set changes nothing. */
record PodControls(KubernetesOptions options, JobId id, boolean grownRunner) {
  private static final long DEAD_NODE_SECONDS = 20;

  V1PodTemplateSpec applyTo(V1PodTemplateSpec template) {
    V1PodSpec pod = requireNonNull(template.getSpec());
    V1Container main = pod.getContainers().get(0);
    options.annotations().forEach(requireNonNull(template.getMetadata())::putAnnotationsItem);
    options.tolerations().forEach(pod::addTolerationsItem);
    if (options.job().retries() > 0 || options.leastNodes() < options.job().numNodes()) {
      leaveDeadNodesSoon(pod);
    }
    new NodeAvoidance(options.avoidedNodes()).require(pod);
    options.priorityClass().ifPresent(pod::priorityClassName);
    options.runtimeClass().ifPresent(pod::runtimeClassName);
    options
        .resources()
        .forEach(
            (name, amount) ->
                requireNonNull(main.getResources()).putLimitsItem(name, new Quantity(amount)));
    if (options.ngcRegistry().isPresent()) {
      pod.addImagePullSecretsItem(new V1LocalObjectReference().name(PullSecret.nameFor(id)));
    }
    options.gang().ifPresent(gang -> gang.join(template, id));
    options.runAsUser().ifPresent(user -> restrict(pod, main, user));
    List<Volume> volumes = options.volumes();
    for (int index = 0; index < volumes.size(); index++) {
      pod.addVolumesItem(volumes.get(index).source().name("volume-" + index));
      V1VolumeMount mount = volumes.get(index).mount().name("volume-" + index);
      main.addVolumeMountsItem(mount);
      if (volumes.get(index).holdsData()) {
        KubeJson.list(pod.getInitContainers()).forEach(runner -> runner.addVolumeMountsItem(mount));
      }
    }
    V1PodTemplateSpec patched =
        options.podPatch().map(patch -> patch.applyTo(template)).orElse(template);
    followMainContainer(requireNonNull(patched.getSpec()));
    return patched;
  }

  /** Settles what depends on the job's resources, which a patch may have changed. */
  private void followMainContainer(V1PodSpec pod) {
    Containers.named(Marks.MAIN_CONTAINER, pod.getContainers())
        .ifPresent(
            main -> {
              new Gpus(options).revealIfAllocated(main);
              Containers.named(Marks.RUNNER_CONTAINER, pod.getInitContainers())
                  .ifPresent(
                      runner -> RunnerContainer.reserveCpu(runner, main, options, grownRunner));
            });
  }

  /**
   * Shortens how long the pod tolerates a dead node. By default it is replaced only after 5
   * minutes, during which its peers hold their GPUs.
   */
  private void leaveDeadNodesSoon(V1PodSpec pod) {
    for (String taint : List.of("node.kubernetes.io/unreachable", "node.kubernetes.io/not-ready")) {
      if (options.tolerations().stream().noneMatch(own -> taint.equals(own.getKey()))) {
        pod.addTolerationsItem(
            new V1Toleration()
                .key(taint)
                .operator("Exists")
                .effect("NoExecute")
                .tolerationSeconds(DEAD_NODE_SECONDS));
      }
    }
  }

  /** Sets everything that the {@code restricted} Pod Security level requires. */
  private void restrict(V1PodSpec pod, V1Container main, long user) {
    pod.securityContext(
        new V1PodSecurityContext()
            .runAsNonRoot(true)
            .runAsUser(user)
            .runAsGroup(user)
            .seccompProfile(new V1SeccompProfile().type("RuntimeDefault")));
    Stream.concat(Stream.of(main), KubeJson.list(pod.getInitContainers()).stream())
        .forEach(
            container ->
                container.securityContext(
                    new V1SecurityContext()
                        .allowPrivilegeEscalation(false)
                        .capabilities(new V1Capabilities().drop(List.of("ALL")))));
    // The image has no account for this user id, and PyTorch fails without a user name and a home.
    setUnlessGiven(main, "USER", "taorun");
    setUnlessGiven(main, "HOME", "/tmp");
  }

  private static void setUnlessGiven(V1Container main, String name, String value) {
    if (KubeJson.list(main.getEnv()).stream().noneMatch(given -> given.getName().equals(name))) {
      main.addEnvItem(new V1EnvVar().name(name).value(value));
    }
  }
}
