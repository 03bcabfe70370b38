package dev.taorun.kubeflow;

import java.util.List;
import java.util.Optional;

/**
 * Converts a {@code PyTorchJob}'s elastic policy, whose rendezvous gives way to taorun's attempts.
 */
record ElasticPolicy(Field policy) {
  private static final List<String> RENDEZVOUS =
      List.of("rdzvBackend", "rdzvConf", "rdzvHost", "rdzvId", "rdzvPort", "standalone");

  /** Even an empty policy makes the operator set up a rendezvous. */
  boolean isPresent() {
    return policy.isMapping();
  }

  /** How many of the pods take part in the training. */
  int nodesOf(int pods) {
    Field field = policy.get("maxReplicas");
    int most = bound(field, policy.get("minReplicas")).orElse(pods);
    if (most > pods) {
      field.note(
          "not carried over; the job grows only to 'num_nodes', which is the number of replicas");
    } else if (most < pods) {
      field.note("became 'num_nodes', since further replicas would only stand by");
    }
    return Math.min(pods, most);
  }

  void carry(int nodes, Pod pod, JobDraft job) {
    if (!isPresent()) {
      return;
    }
    Field field = policy.get("minReplicas");
    int least = bound(field, policy.get("maxReplicas")).orElse(nodes);
    if (least > nodes || least == 0) {
      field.refuse(
          "must be from 1 to the number of replicas, because nothing scales the job beyond that");
    } else if (least < nodes && job.has(JobKey.QUEUE)) {
      field.note("not carried over; a job in a Kueue queue runs on all its nodes or on none");
    } else if (least < nodes) {
      job.set(JobKey.MIN_NODES, least);
      field.note(
          "became 'min_nodes', which needs a 'results_root'; a change of size starts the whole command again, and not only torchrun's workers");
    }
    RENDEZVOUS.forEach(key -> policy.get(key).drop("the ranks meet at rank 0"));
    policy.get("maxRestarts").drop(RunPolicy.ONLY_LOSSES);
    policy.get("metrics").drop("the job's size follows the room in the cluster, and no metric");
    LostFacilities.refuseMentions(
        pod.container(),
        "\\$[({]?PET_(RDZV_(BACKEND|ID|CONF)|MAX_RESTARTS)",
        "reads a variable of the operator's rendezvous, which taorun does not set. Remove the flag, since a bare torchrun needs none");
  }

  /** The operator gives a missing bound the value of the other. */
  private static Optional<Integer> bound(Field own, Field other) {
    return own.count().or(other::count);
  }
}
