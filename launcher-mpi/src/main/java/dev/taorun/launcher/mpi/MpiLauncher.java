package dev.taorun.launcher.mpi;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.Bash;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.LauncherFile;
import dev.taorun.spi.Option;
import dev.taorun.spi.Rendezvous;
import dev.taorun.spi.Topology;
import dev.taorun.spi.Values;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Runs the command once, on rank 0, where {@code mpirun} finds the other nodes and a remote shell
 * that reaches them. That shell is {@code relay.sh}, which talks to each worker's {@code serve.sh}
 * through the runners' pipes.
 */
public final class MpiLauncher implements DistributedLauncher {
  private static final int MAX_SLOTS = 4096;

  private static final Option<Integer> SLOTS =
      Option.of(
          "slots",
          "The processes per node. Default: one per GPU, and at least one",
          MpiLauncher::parseSlots);

  /** The job's own values win. */
  private static final List<Map.Entry<String, String>> DEFAULTS =
      List.of(
          Map.entry("OMPI_ALLOW_RUN_AS_ROOT", "1"),
          Map.entry("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
          // Binding a process to one core would starve its data loaders.
          Map.entry("OMPI_MCA_hwloc_base_binding_policy", "none"),
          Map.entry("PRTE_MCA_hwloc_default_binding_policy", "none"),
          // MPICH would fail where the kernel forbids reading another process's memory, as Yama
          // does.
          Map.entry("MPIR_CVAR_CH4_CMA_ENABLE", "0"),
          Map.entry("MASTER_PORT", "29500"));

  /**
   * Open MPI 4 reads the OMPI names. Version 5 needs the PRTE names: 5.0.11 ignores the old ones.
   */
  private static final List<Map.Entry<String, String>> FIXED =
      List.of(
          // Only rank 0 can reach the others.
          Map.entry("OMPI_MCA_plm_rsh_no_tree_spawn", "1"),
          Map.entry("PRTE_MCA_plm_ssh_no_tree_spawn", "1"),
          // A daemon that detached itself would take its processes out of the reach of a stop.
          Map.entry("OMPI_MCA_orte_leave_session_attached", "1"),
          Map.entry("PRTE_MCA_prte_leave_session_attached", "1"),
          Map.entry("HYDRA_LAUNCHER", "rsh"),
          // Hydra would give every process rank 0's variables. hydra.sh sends those that fit any
          // node.
          Map.entry("HYDRA_ENV", "none"));

  /** What {@code setup.sh} exports. */
  private static final List<String> SET_AT_START =
      List.of(
          "TAORUN_HOSTFILE",
          "HYDRA_HOST_FILE",
          "HYDRA_LAUNCHER_EXEC",
          "OMPI_MCA_orte_default_hostfile",
          "OMPI_MCA_plm_rsh_agent",
          "PRTE_MCA_prte_default_hostfile",
          "PRTE_MCA_plm_ssh_agent");

  /**
   * Open MPI, Hydra, Horovod with Gloo, and DeepSpeed give these to the processes that they start.
   */
  private static final List<String> TRAINER_MARKS =
      List.of("OMPI_COMM_WORLD_RANK", "PMI_RANK", "HOROVOD_RANK", "LOCAL_RANK");

  /** For {@link java.util.ServiceLoader}. */
  public MpiLauncher() {}

  @Override
  public String id() {
    return "mpi";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(SLOTS);
  }

  @Override
  public List<Problem> validate(JobSpec job) {
    return Stream.of(
            FIXED.stream().map(Map.Entry::getKey), SET_AT_START.stream(), TRAINER_MARKS.stream())
        .flatMap(names -> names)
        .filter(name -> isSetBy(job, name))
        .map(
            name ->
                Problem.of(
                    (job.envVars().containsKey(name) ? "env_vars." : "secrets.") + name,
                    "is set by the launcher or by mpirun; leave it out"))
        .toList();
  }

  @Override
  public Rendezvous plan(Topology topology) {
    JobSpec job = topology.job();
    Rendezvous.Builder rendezvous = Rendezvous.builder().addressesVariable("TAORUN_ADDRESSES");
    Stream.concat(
            FIXED.stream(), DEFAULTS.stream().filter(variable -> !isSetBy(job, variable.getKey())))
        .forEach(variable -> rendezvous.variable(variable.getKey(), variable.getValue()));
    TRAINER_MARKS.forEach(rendezvous::trainerMark);
    if (job.numNodes() > 1) {
      rendezvous.awaitedHost(topology.placement().hosts().get(0));
    }
    String settings =
        "local _taorun_slots=%s _taorun_scripts=%s _taorun_scratch=%s\n"
            .formatted(
                SLOTS.read(job, id()).orElse(Math.max(1, job.gpuCount())),
                Bash.quote(topology.launcherDirectory()),
                Bash.quote(topology.placement().scratchDirectory()));
    return rendezvous.setup(settings + script("setup.sh")).build();
  }

  @Override
  public List<LauncherFile> files(Topology topology) {
    String pipes = script("pipes.sh");
    return List.of(
        LauncherFile.script("bin/taorun-relay", pipes + script("relay.sh")),
        LauncherFile.script("bin/ssh", script("ssh.sh")),
        LauncherFile.script(
            "hydra",
            "rank_variable="
                + Bash.quote(topology.placement().rankVariable())
                + "\n"
                + script("hydra.sh")),
        LauncherFile.script("serve", pipes + script("serve.sh")));
  }

  @Override
  public Optional<String> workerCommand(Topology topology) {
    return Optional.of("exec " + Bash.quote(topology.launcherDirectory() + "/serve"));
  }

  @Override
  public boolean firstRankDecides(Topology topology) {
    return true;
  }

  private static boolean isSetBy(JobSpec job, String name) {
    return job.envVars().containsKey(name)
        || job.secrets().containsKey(name)
        || job.secretEnv().contains(name);
  }

  private static int parseSlots(Value value) {
    int slots = Values.integer(value);
    if (slots < 1 || slots > MAX_SLOTS) {
      throw new IllegalArgumentException("must be from 1 to " + MAX_SLOTS + ", not " + slots);
    }
    return slots;
  }

  private static String script(String name) {
    return Bash.script(MpiLauncher.class.getResourceAsStream(name));
  }
}
