package dev.taorun.launcher.torchrun;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.spi.Bash;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.Option;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Rendezvous;
import dev.taorun.spi.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Sets the variables that TAO and torchrun read. It does so even for one node, because without
 * {@code WORLD_SIZE}, TAO would use only one of the node's GPUs.
 */
public final class TorchrunLauncher implements DistributedLauncher {
  private static final int USUAL_PORT = 29500;

  /** If the port is lower than this, TAO falls back to one node, with only a warning. */
  private static final int LOWEST_PORT = 1024;

  private static final int HIGHEST_PORT = 65535;
  private static final String PORT = "MASTER_PORT";
  private static final String SHUTDOWN_TIMEOUT = "TORCH_ELASTIC_SHUTDOWN_TIMEOUT";
  private static final String PROCESSES = "NPROC_PER_NODE";

  /** torchrun takes the default of each of its flags from a variable with this prefix. */
  private static final String FLAG_PREFIX = "PET_";

  private static final String SETUP =
      Bash.script(TorchrunLauncher.class.getResourceAsStream("setup.sh"));

  private static final List<String> FIXED =
      List.of(
          "WORLD_SIZE",
          "NUM_GPU_PER_NODE",
          "NNODES",
          "NODE_RANK",
          "MASTER_ADDR",
          "PET_NNODES",
          "PET_NODE_RANK",
          "PET_MASTER_ADDR",
          "PET_MASTER_PORT",
          "PET_NPROC_PER_NODE");

  private static final Option<Duration> GROW_INTERVAL =
      Option.duration(
          "grow_interval",
          "With min_nodes, the least time between two restarts on more nodes. Default 10m");

  /** For {@link java.util.ServiceLoader}. */
  public TorchrunLauncher() {}

  @Override
  public String id() {
    return "torchrun";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(GROW_INTERVAL);
  }

  @Override
  public int leastNodes(JobSpec job) {
    return job.minNodes().orElse(job.numNodes());
  }

  @Override
  public List<Problem> validate(JobSpec job) {
    List<Problem> problems = new ArrayList<>();
    String taken =
        "is set by the launcher. Only MASTER_PORT and NPROC_PER_NODE can be changed, in env_vars; to set the rest yourself, use 'launcher: none'";
    FIXED.stream()
        .filter(job.envVars()::containsKey)
        .forEach(name -> problems.add(Problem.of("env_vars." + name, taken)));
    Stream.concat(FIXED.stream(), Stream.of(PORT, PROCESSES))
        .filter(name -> job.secrets().containsKey(name) || job.secretEnv().contains(name))
        .forEach(name -> problems.add(Problem.of("secrets." + name, taken)));
    String port = job.envVars().get(PORT);
    if (port != null && !isUsablePort(port)) {
      problems.add(
          Problem.of("env_vars." + PORT, "must be a port from 1024 to 65535, not '" + port + "'"));
    }
    String processes = job.envVars().get(PROCESSES);
    if (processes != null && !processes.matches("[1-9]\\d{0,5}|auto|cpu|gpu")) {
      problems.add(
          Problem.of(
              "env_vars." + PROCESSES,
              "must be 1 or more, or auto, cpu or gpu, not '" + processes + "'"));
    }
    return problems;
  }

  @Override
  public Rendezvous plan(Topology topology) {
    JobSpec job = topology.job();
    Placement placement = topology.placement();
    Rendezvous.Builder rendezvous = Rendezvous.builder();
    String master = "127.0.0.1";
    if (job.numNodes() > 1) {
      master = placement.hosts().get(0);
      // TAO looks the name up only once, and if that fails it trains on each node separately.
      rendezvous.awaitedHost(master).setup(SETUP);
    }
    // TAO reads WORLD_SIZE as the number of nodes, whereas PyTorch uses it for processes.
    rendezvous.variable("WORLD_SIZE", Integer.toString(job.numNodes()));
    rendezvous.variable("NUM_GPU_PER_NODE", Integer.toString(job.gpuCount()));
    String processes =
        job.envVars().getOrDefault(PROCESSES, Integer.toString(Math.max(1, job.gpuCount())));
    String port =
        job.envVars().getOrDefault(PORT, Integer.toString(placement.freePort().orElse(USUAL_PORT)));
    for (String prefix : List.of("", FLAG_PREFIX)) {
      rendezvous
          .variable(prefix + "NNODES", Integer.toString(job.numNodes()))
          .variable(prefix + PROCESSES, processes)
          .variable(prefix + "MASTER_ADDR", master)
          .variable(prefix + PORT, port)
          .rankVariable(prefix + "NODE_RANK");
    }
    if (!job.envVars().containsKey(SHUTDOWN_TIMEOUT)) {
      // Otherwise torchrun kills a worker after 30 s, even if it is still saving. The command gets
      // half of the grace period.
      rendezvous.variable(SHUTDOWN_TIMEOUT, Long.toString(placement.gracePeriod().toSeconds() / 2));
    }
    GROW_INTERVAL.read(job, id()).ifPresent(rendezvous::growInterval);
    return rendezvous.build();
  }

  private static boolean isUsablePort(String text) {
    return text.matches("\\d{4,5}")
        && Integer.parseInt(text) >= LOWEST_PORT
        && Integer.parseInt(text) <= HIGHEST_PORT;
  }
}
