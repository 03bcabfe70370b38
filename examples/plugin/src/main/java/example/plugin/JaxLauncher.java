package example.plugin;

import dev.taorun.model.Value;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.Option;
import dev.taorun.spi.Rendezvous;
import dev.taorun.spi.Topology;
import java.util.List;

/**
 * {@code launcher: jax} sets the three arguments of {@code jax.distributed.initialize}, for one
 * process per node.
 */
public final class JaxLauncher implements DistributedLauncher {
  private static final int USUAL_PORT = 8476;
  private static final Option<Integer> PORT =
      Option.of("port", "The coordinator's port. Default " + USUAL_PORT, JaxLauncher::port);

  @Override
  public String id() {
    return "jax";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(PORT);
  }

  @Override
  public Rendezvous plan(Topology topology) {
    int nodes = topology.job().numNodes();
    String host = nodes == 1 ? "127.0.0.1" : topology.placement().hosts().get(0);
    int port =
        PORT.read(topology.job(), id()).orElse(topology.placement().freePort().orElse(USUAL_PORT));
    Rendezvous.Builder rendezvous =
        Rendezvous.builder()
            .variable("JAX_COORDINATOR_ADDRESS", host + ":" + port)
            .variable("JAX_NUM_PROCESSES", Integer.toString(nodes))
            .rankVariable("JAX_PROCESS_ID");
    return (nodes == 1 ? rendezvous : rendezvous.awaitedHost(host)).build();
  }

  private static int port(Value value) {
    if (value instanceof Value.Scalar scalar
        && scalar.text().matches("[1-9]\\d{0,4}")
        && Integer.parseInt(scalar.text()) <= 65535) {
      return Integer.parseInt(scalar.text());
    }
    throw new IllegalArgumentException("must be a port from 1 to 65535");
  }
}
