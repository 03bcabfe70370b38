package dev.taorun.kubeflow;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Converts the spec of a {@code PyTorchJob}. */
record PyTorchJob(Field spec, JobDraft job) {
  private static final int USUAL_PORT = 23456;
  private static final String PROCESSES = "NPROC_PER_NODE";
  private static final List<String> SET_ALWAYS =
      List.of("PYTHONUNBUFFERED", "PET_NNODES", "PET_NPROC_PER_NODE");
  private static final List<String> SET_WITH_MASTER =
      List.of(
          "MASTER_ADDR",
          "MASTER_PORT",
          "PET_MASTER_ADDR",
          "PET_MASTER_PORT",
          "PET_NODE_RANK",
          "RANK",
          "WORLD_SIZE");
  private static final Set<String> SET_BY_LAUNCHER =
      Set.of(
          "MASTER_ADDR",
          "MASTER_PORT",
          "NNODES",
          "NODE_RANK",
          PROCESSES,
          "NUM_GPU_PER_NODE",
          "PET_MASTER_ADDR",
          "PET_MASTER_PORT",
          "PET_NODE_RANK",
          "WORLD_SIZE");

  void convert() {
    Field specs = spec.get("pytorchReplicaSpecs");
    Role.requireOnly(specs, "Master", "Worker");
    Optional<Role> master = Role.find(specs, "Master");
    Optional<Role> workers = Role.find(specs, "Worker");
    Pod pod =
        workers.or(() -> master).orElseThrow(() -> specs.fatal("needs a Master or a Worker")).pod();
    master.ifPresent(Role::requireSingle);
    Stream.of(master, workers)
        .flatMap(Optional::stream)
        .forEach(role -> role.noteRestarts("OnFailure"));
    int port =
        master
            .map(Role::pod)
            .orElse(pod)
            .port("pytorchjob-port")
            .flatMap(Field::count)
            .orElse(USUAL_PORT);
    if (master.isPresent() && workers.isPresent()) {
      Twins.PEERS.compare(master.get().pod(), pod);
    }

    Field policy = spec.get("runPolicy");
    RunPolicy.carry(policy, job);
    Scheduling.carry(pod.spec(), Optional.of(policy.get("schedulingPolicy")), job);
    ElasticPolicy elastic = new ElasticPolicy(spec.get("elasticPolicy"));
    int pods = Role.replicasOf(master) + Role.replicasOf(workers);
    int nodes = elastic.nodesOf(pods);
    PodSettings.carry(pod, nodes, job);
    elastic.carry(nodes, pod, job);

    OperatorVariables variables =
        master.isPresent() || elastic.isPresent()
            ? rendezvous(master.isPresent(), elastic.isPresent(), port, pod)
            : noRendezvous(nodes);
    job.set(
        JobKey.COMMAND, ContainerCommand.of(pod, Environment.carry(pod, variables, job)).toValue());
  }

  private OperatorVariables rendezvous(boolean hasMaster, boolean elastic, int port, Pod pod) {
    job.put(JobKey.ENV_VARS, "MASTER_PORT", Integer.toString(port));
    String processes = processesPerNode();
    // With GPUs, the launcher's default is what "auto" comes to.
    if (!processes.equals("auto") || !Resources.asksForGpus(pod.container().get("resources"))) {
      job.put(JobKey.ENV_VARS, PROCESSES, processes);
    }
    Set<String> provided = new HashSet<>(SET_ALWAYS);
    List<String> exports = new ArrayList<>();
    if (hasMaster) {
      provided.addAll(SET_WITH_MASTER);
      // The launcher sets no RANK, which a program that is started without torchrun needs.
      exports.add("export RANK=$NODE_RANK");
      // The launcher's WORLD_SIZE counts nodes, whereas the operator's counts processes.
      if (processes.matches("[2-9]|[1-9]\\d+") && spec.get("nprocPerNode").isPresent()) {
        exports.add("export WORLD_SIZE=$((NNODES * " + processes + "))");
      }
    }
    if (elastic) {
      provided.add("PET_RDZV_ENDPOINT");
      // A command that chooses the c10d backend ignores MASTER_ADDR, and would wait on localhost.
      exports.add("export PET_RDZV_ENDPOINT=$MASTER_ADDR:$MASTER_PORT");
    }
    return new OperatorVariables(provided, SET_BY_LAUNCHER, exports);
  }

  /** Workers alone are told the job's size, but not where to meet. */
  private OperatorVariables noRendezvous(int nodes) {
    job.set(JobKey.LAUNCHER, "none");
    job.put(JobKey.ENV_VARS, "PET_NNODES", Integer.toString(nodes));
    job.put(JobKey.ENV_VARS, "PET_" + PROCESSES, processesPerNode());
    return new OperatorVariables(Set.copyOf(SET_ALWAYS), Set.of(), List.of());
  }

  private String processesPerNode() {
    Field current = spec.get("nprocPerNode");
    Field deprecated = spec.get("elasticPolicy").get("nProcPerNode");
    if (current.isPresent() && deprecated.isPresent() && !current.isSameAs(deprecated)) {
      deprecated.refuse("contradicts " + current.path() + "; keep one of them");
    }
    Optional<String> older = deprecated.text();
    return current.text().or(() -> older).orElse("auto");
  }
}
