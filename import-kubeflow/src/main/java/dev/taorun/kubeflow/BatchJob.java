package dev.taorun.kubeflow;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Converts the spec of a plain Job, whose pods are told nothing about each other. */
record BatchJob(Field spec, JobDraft job) {
  private static final String INDEX = "JOB_COMPLETION_INDEX";

  void convert() {
    Pod pod = Pod.of(spec.get("template"));
    int nodes = nodes();
    job.set(JobKey.LAUNCHER, "none");
    carryPolicies(pod, nodes);
    Scheduling.carry(pod.spec(), Optional.empty(), job);
    PodSettings.carry(pod, nodes, job);
    Environment environment = Environment.carry(pod, indexVariable(pod, nodes), job);
    job.set(JobKey.COMMAND, ContainerCommand.of(pod, environment).toValue());

    String subdomain = pod.spec().get("subdomain").peek();
    if (!subdomain.isEmpty()) {
      LostFacilities.refuseMentions(
          pod.spec(),
          "-(\\d+|\\$[({]?\\w+[)}]?)\\." + Pattern.quote(subdomain) + "\\b",
          "names a pod by its subdomain, but taorun's pods are named after the job's id. In a shell, rank 0 is $TAO_JOB_ID-0.$TAO_JOB_ID");
    }
  }

  private int nodes() {
    Field parallelism = spec.get("parallelism");
    int atOnce = parallelism.count().orElse(1);
    Optional<Integer> completions = spec.get("completions").count();
    if (completions.isEmpty() && atOnce > 1) {
      parallelism.refuse(
          "without 'completions', one pod's success is enough, but taorun needs every rank's. Set 'completions' to the same number");
    } else if (atOnce < completions.orElse(1)) {
      parallelism.refuse(
          "is below 'completions', but taorun runs all ranks at once. Make them equal, or submit several jobs");
    }
    return completions.orElse(1);
  }

  private void carryPolicies(Pod pod, int nodes) {
    RunPolicy.carry(spec, job);
    RunPolicy.noteRestarts(pod.spec().get("restartPolicy"), "Never");
    if (!spec.get("backoffLimit").isPresent()) {
      spec.get("backoffLimit").note("its default is not carried over; " + RunPolicy.ONLY_LOSSES);
    }
    spec.get("podFailurePolicy").drop(RunPolicy.ONLY_LOSSES);
    spec.get("selector").drop("the cluster chooses one for each Job");
    if (nodes > 1) {
      Stream.of("successPolicy", "backoffLimitPerIndex", "maxFailedIndexes")
          .map(spec::get)
          .filter(Field::isPresent)
          .forEach(
              field ->
                  field.refuse(
                      "a job is complete only if all ranks are, and one failure stops them all. Remove it, or submit a job for each index"));
    }
  }

  private OperatorVariables indexVariable(Pod pod, int nodes) {
    if (!spec.get("completionMode").text().orElse("").equals("Indexed")) {
      return OperatorVariables.NONE;
    }
    // taorun's Job is indexed only if it has several nodes.
    if (nodes == 1) {
      pod.spec()
          .tree()
          .filter(field -> field.peek().contains("batch.kubernetes.io/job-completion-index"))
          .forEach(field -> field.refuse("a job on one node has no index; use the value 0"));
    }
    if (pod.variables().stream().anyMatch(variable -> variable.get("name").peek().equals(INDEX))) {
      return OperatorVariables.NONE;
    }
    if (nodes == 1) {
      job.put(JobKey.ENV_VARS, INDEX, "0");
    }
    return OperatorVariables.of(INDEX);
  }
}
