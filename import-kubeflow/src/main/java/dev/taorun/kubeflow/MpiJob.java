package dev.taorun.kubeflow;

import static java.util.stream.Collectors.joining;

import dev.taorun.model.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Converts the spec of an {@code MPIJob}. The launcher's pod disappears: its command runs on rank
 * 0, in a pod like the workers'.
 *
 * @param isV1 whether the version is {@code v1}, and not {@code v2beta1}
 */
record MpiJob(Field spec, boolean isV1, JobDraft job) {
  private static final String HOSTFILE = "/etc/mpi/hostfile";

  /** A worker's command that does nothing but wait for mpirun. */
  private static final Pattern IDLE =
      Pattern.compile(
          "(\\S*sh -c )?(exec )?(\\S*/)?(sshd( [-\\w/.=]++)*+|sleep \\w+|tail -f /dev/null)\\s*");

  /** Settings of the launcher that this class merges with the workers' or leaves out. */
  private static final Set<String> MERGED = Set.of("command", "args", "env", "workingDir");

  /** Settings that matter only to a pod that runs MPI processes. */
  private static final Set<String> PLACEMENT =
      Set.of(
          "resources",
          "nodeSelector",
          "nodeName",
          "affinity",
          "tolerations",
          "topologySpreadConstraints",
          "priorityClassName",
          "runtimeClassName",
          "schedulerName",
          "terminationGracePeriodSeconds");

  void convert() {
    Field specs = spec.get("mpiReplicaSpecs");
    Role.requireOnly(specs, "Launcher", "Worker");
    Role launching =
        Role.find(specs, "Launcher").orElseThrow(() -> specs.fatal("needs a Launcher"));
    launching.requireSingle();
    launching.noteRestarts(isV1 ? "Never" : "OnFailure");
    Optional<Role> workers = Role.find(specs, "Worker");
    Pod launcher = launching.pod();
    Pod pod = workers.map(Role::pod).orElse(launcher);
    boolean launcherIsHost = launcherIsHost(launcher) || workers.isEmpty();

    job.set(JobKey.LAUNCHER, "mpi");
    // Written even when it is 1, because a job file's default is one slot per GPU.
    job.set(JobKey.SLOTS, spec.get("slotsPerWorker").count().orElse(1));
    spec.get("sshAuthMountPath").drop("mpirun needs no ssh keys");
    spec.get("launcherCreationPolicy").drop("the command starts when all ranks are up");
    Field policy = spec.get("runPolicy");
    RunPolicy.carry(policy, job);
    Scheduling.carry(pod.spec(), Optional.of(policy.get("schedulingPolicy")), job);
    PodSettings.carry(pod, Role.replicasOf(workers) + (launcherIsHost ? 1 : 0), job);
    carryCommand(launcher, pod);
    if (workers.isPresent()) {
      workers.get().noteRestarts("Never");
      dropIdleCommand(pod);
      mergeLauncher(launcher, pod, launcherIsHost);
      launching
          .spec()
          .note(
              "its command runs on rank 0, in a pod like the workers'. All ranks get the variables of both. On several nodes, mpirun needs a 'results_root' for taorun's runner");
    }
  }

  private boolean launcherIsHost(Pod launcher) {
    return isV1
        ? Resources.asksForGpus(launcher.container().get("resources"))
        : spec.get("runLauncherAsWorker").isTrue();
  }

  private void carryCommand(Pod launcher, Pod worker) {
    boolean isMpich = isMpich();
    String hostfile = isMpich ? "HYDRA_HOST_FILE" : "TAORUN_HOSTFILE";
    OperatorVariables provided = isMpich ? OperatorVariables.of(hostfile) : OperatorVariables.NONE;
    List<Field> variables = variablesOf(launcher, worker);
    Environment environment = Environment.carry(variables, launcher, provided, job);
    job.set(
        JobKey.COMMAND,
        ContainerCommand.of(launcher, environment).replace(HOSTFILE, hostfile).toValue());
    launcher.words().stream()
        .filter(word -> word.peek().contains(HOSTFILE))
        .forEach(word -> word.note(HOSTFILE + " became $" + hostfile));

    LostFacilities.refuseMentions(
        launcher.container(),
        "/etc/mpi/discover_hosts",
        "taorun does not provide this script, since an MPI job's size is fixed. Give horovodrun '--hostfile "
            + HOSTFILE
            + "' instead of its elastic flags");
    String fix =
        "which taorun does not provide. The hosts are in $"
            + hostfile
            + "; to use it, run the command with bash -c";
    LostFacilities.refuseMentions(
        launcher.container(),
        "/etc/mpi\\b(?!/hostfile|/discover_hosts)|K_MPI_JOB_ROLE|\\$[({]?OMPI_MCA_orte_default_hostfile",
        "needs a file or a variable of the operator's, " + fix);
    Stream.of(
            launcher.container().get("env"),
            worker.container().get("env"),
            worker.spec().get("initContainers"))
        .forEach(
            scope ->
                LostFacilities.refuseMentions(
                    scope, HOSTFILE, "needs the operator's hostfile, " + fix));
  }

  private boolean isMpich() {
    Field field = spec.get("mpiImplementation");
    String implementation = field.text().orElse("OpenMPI");
    if (!implementation.matches("OpenMPI|MPICH")) {
      field.refuse(
          "taorun launches only OpenMPI and MPICH. Build the program with one of them, or keep the operator for this job");
    }
    return implementation.equals("MPICH");
  }

  /** The launcher's variables, and then those that only the workers have. */
  private static List<Field> variablesOf(Pod launcher, Pod worker) {
    List<Field> merged = new ArrayList<>(launcher.variables());
    if (worker.equals(launcher)) {
      return merged;
    }
    for (Field variable : worker.variables()) {
      Optional<Field> twin =
          launcher.variables().stream()
              .filter(other -> other.get("name").isSameAs(variable.get("name")))
              .findFirst();
      if (twin.isEmpty()) {
        merged.add(variable);
      } else if (twin.get().isSameAs(variable)) {
        variable.settle();
      } else {
        variable.refuse(
            "differs from "
                + twin.get().path()
                + ", but all ranks have the same variables. Make them equal");
      }
    }
    return merged;
  }

  private static void dropIdleCommand(Pod worker) {
    String command = worker.words().stream().map(Field::peek).collect(joining(" "));
    for (String key : List.of("command", "args")) {
      Field field = worker.container().get(key);
      if (field.isPresent() && !IDLE.matcher(command).matches()) {
        field.refuse(
            "does more than wait for mpirun, but only rank 0 runs a command. Move that work into the image or an init container, and remove this");
      }
      field.drop("mpirun reaches the ranks without sshd");
    }
  }

  private void mergeLauncher(Pod launcher, Pod worker, boolean launcherIsHost) {
    // mpirun starts the remote processes in its own folder, so the launcher's decides.
    Field folder = launcher.container().get("workingDir");
    Field workersFolder = worker.container().get("workingDir");
    folder.text().ifPresent(path -> job.patch().setOnContainer(folder.key(), Value.of(path)));
    if (!folder.isSameAs(workersFolder)) {
      (folder.isPresent() ? folder : workersFolder).note("now applies to all ranks");
    }
    Set<String> harmless = new HashSet<>(Twins.INCIDENTAL);
    if (!launcherIsHost) {
      harmless.addAll(PLACEMENT);
    }
    new Twins(MERGED, harmless, !launcherIsHost).compare(launcher, worker);
  }
}
