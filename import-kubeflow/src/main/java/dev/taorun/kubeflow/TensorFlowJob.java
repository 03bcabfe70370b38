package dev.taorun.kubeflow;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Converts the spec of a {@code TFJob}. */
record TensorFlowJob(Field spec, JobDraft job) {
  private static final int PORT = 2222;

  void convert() {
    Field specs = spec.get("tfReplicaSpecs");
    Role.requireOnly(specs, "Worker", "Chief", "Master", "PS", "Evaluator");
    refuse(
        specs,
        "PS",
        "taorun runs no parameter servers. Train with MultiWorkerMirroredStrategy, or keep the operator for this job");
    refuse(
        specs,
        "Evaluator",
        "taorun runs no evaluator beside the workers. Remove it, and evaluate in a job of its own");
    List<Role> roles =
        Stream.of("Worker", "Chief", "Master")
            .flatMap(name -> Role.find(specs, name).stream())
            .toList();
    if (roles.isEmpty()) {
      throw specs.fatal("needs a Worker");
    }
    int nodes = roles.stream().mapToInt(Role::replicas).sum();
    Pod pod = roles.get(0).pod();
    roles.get(0).noteRestarts("Never");
    if (nodes > 1) {
      distribute(specs, pod);
    } else {
      // The operator gives a single pod no TF_CONFIG, and programs tell by that that they are
      // alone.
      job.set(JobKey.LAUNCHER, "none");
    }

    Field policy = spec.get("runPolicy");
    RunPolicy.carry(policy, job);
    Scheduling.carry(pod.spec(), Optional.of(policy.get("schedulingPolicy")), job);
    PodSettings.carry(pod, nodes, job);
    OperatorVariables variables =
        nodes > 1 ? OperatorVariables.of("TF_CONFIG") : OperatorVariables.NONE;
    job.set(
        JobKey.COMMAND, ContainerCommand.of(pod, Environment.carry(pod, variables, job)).toValue());
  }

  private void distribute(Field specs, Pod pod) {
    job.set(JobKey.LAUNCHER, "tensorflow");
    for (String chief : List.of("Chief", "Master")) {
      refuse(
          specs,
          chief,
          "taorun's TF_CONFIG has only workers, so a program that saves on the chief would never save. Make it one more Worker, and let worker 0 do its work");
    }
    Field dynamic = spec.get("enableDynamicWorker");
    if (dynamic.isTrue()) {
      dynamic.refuse("the number of workers cannot change, and each knows all others; remove it");
    }
    Field success = spec.get("successPolicy");
    if (!success.text().orElse("").equals("AllWorkers")) {
      success.note(
          "the job is now complete when all workers have exited 0, and not as soon as worker 0 has");
    }
    pod.port("tfjob-port")
        .filter(port -> port.count().orElse(PORT) != PORT)
        .ifPresent(port -> port.note("not carried over; TF_CONFIG has the port " + PORT));
  }

  private static void refuse(Field specs, String role, String reasonAndFix) {
    Role.find(specs, role).ifPresent(found -> found.spec().refuse(reasonAndFix));
  }
}
