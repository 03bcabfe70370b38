package dev.taorun.platform.kubernetes;

import dev.taorun.model.FailureAnalysis.ErrorClass;
import dev.taorun.model.Reason;
import dev.taorun.platform.kubernetes.observe.Advice;
import dev.taorun.platform.kubernetes.observe.ImposedLimit;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What the reason codes of Kubernetes mean for a job, and what its user can do about them. */
final class KubernetesAdvisor implements Advisor {
  /** Waits that the job's own request causes, and that no amount of free capacity would end. */
  private static final Pattern OWN_REQUEST =
      Pattern.compile(
          "must specify|usage per (Container|Pod)|limit to request ratio|security context constraint|short[- ]name|violates PodSecurity|not found|selector|InvalidImageName|ErrImageNeverPull|CreateContainerConfigError|[Dd]enied|[Uu]nauthorized|authorization failed");

  @Override
  public Advice onRankFailure(Reason failure, RankObservation rank, Observation job) {
    String node = rank.node().map("Node "::concat).orElse("Its node");
    return switch (failure.code()) {
      case "TerminationByKubelet" ->
          onRankFailure(new Reason("Evicted", failure.message()), rank, job);
      case "OOMKilled" ->
          failure.message().startsWith(ImposedLimit.OPENING)
              ? Advice.program(
                  "The job sets no 'memory', and %s. Set 'memory' to what it needs; /dev/shm counts too."
                      .formatted(failure.message()))
              : DEFAULT.onRankFailure(failure, rank, job);
      case "DeadlineExceeded" ->
          Advice.program(
              "The pod ran past an activeDeadlineSeconds that was set on it. Raise that, or shorten the run.");
      case "PreemptionByScheduler", "Preempted" ->
          Advice.infra(
              "The pod was preempted for one of higher priority. Submit again when there is room.");
      case "EvictionByEvictionAPI" ->
          Advice.infra("The pod was evicted, as when its node is drained. Submit again.");
      case "NodeNotReady" ->
          Advice.infra(
              node
                  + " has stopped answering. Unless it comes back within minutes, the job fails; you can cancel and submit again now.");
      case "DeletionByTaintManager",
          "DeletionByPodGC",
          "TaintManagerEviction",
          "NodeLost",
          "NodeShutdown",
          "Terminated" ->
          Advice.infra(node + " was lost. Submit again.");
      case "Unknown", "ContainerStatusUnknown" ->
          Advice.infra(node + " restarted, or lost track of the container. Submit again.");
      case "Deleted" ->
          Advice.infra("The pod was deleted or evicted from outside the job. Submit again.");
      default -> DEFAULT.onRankFailure(failure, rank, job);
    };
  }

  @Override
  public boolean isStartFailure(Reason failure) {
    return Set.of("StartError", "ContainerCannotRun").contains(failure.code());
  }

  @Override
  public Optional<Advice> onJobFailure(Reason failure) {
    String advice =
        "The Job ran past an activeDeadlineSeconds that was set on it. Use 'timeout' instead, which keeps the logs.";
    return Optional.of(Advice.program(advice))
        .filter(unused -> failure.code().equals("DeadlineExceeded"));
  }

  @Override
  public Optional<ErrorClass> faultOfWait(Reason wait) {
    boolean own =
        OWN_REQUEST.matcher(wait.toString()).find() && !wait.message().contains("Insufficient");
    return DEFAULT
        .faultOfWait(wait)
        .filter(unused -> !wait.code().equals("SchedulingGated"))
        .map(fault -> own ? ErrorClass.ERR_PROGRAM : fault);
  }

  @Override
  public boolean isHopeless(Reason wait) {
    return Set.of("ImagePullBackOff", "InvalidImageName", "ImageInspectError", "FailedCreate")
        .contains(wait.code());
  }

  @Override
  public Optional<String> keyToAvoidNodes() {
    return Optional.of("options.kubernetes.avoid_nodes");
  }
}
