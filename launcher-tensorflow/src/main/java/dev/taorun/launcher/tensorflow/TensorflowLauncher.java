package dev.taorun.launcher.tensorflow;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.spi.Bash;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Rendezvous;
import dev.taorun.spi.Topology;
import java.util.List;

/** Sets {@code TF_CONFIG} for {@code MultiWorkerMirroredStrategy}, with every rank as a worker. */
public final class TensorflowLauncher implements DistributedLauncher {
  private static final String CONFIG = "TF_CONFIG";
  private static final int USUAL_PORT = 2222;
  private static final String SETUP =
      Bash.script(TensorflowLauncher.class.getResourceAsStream("setup.sh"));

  /** For {@link java.util.ServiceLoader}. */
  public TensorflowLauncher() {}

  @Override
  public String id() {
    return "tensorflow";
  }

  @Override
  public List<Problem> validate(JobSpec job) {
    String taken = "is set by the launcher; to set it yourself, use 'launcher: none'";
    if (job.envVars().containsKey(CONFIG)) {
      return List.of(Problem.of("env_vars." + CONFIG, taken));
    }
    return job.secrets().containsKey(CONFIG) || job.secretEnv().contains(CONFIG)
        ? List.of(Problem.of("secrets." + CONFIG, taken))
        : List.of();
  }

  @Override
  public Rendezvous plan(Topology topology) {
    Placement placement = topology.placement();
    Rendezvous.Builder rendezvous =
        Rendezvous.builder()
            .addressesVariable("TAORUN_ADDRESSES")
            .setup("local _taorun_port=" + placement.freePort().orElse(USUAL_PORT) + "\n" + SETUP);
    if (topology.job().numNodes() > 1) {
      rendezvous.awaitedHost(placement.hosts().get(0));
    }
    return rendezvous.build();
  }
}
