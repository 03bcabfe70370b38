package example.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.spi.DistributedLauncher;
import dev.taorun.testkit.DistributedLauncherContract;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JaxLauncherTest extends DistributedLauncherContract {
  @Override
  protected DistributedLauncher plugin() {
    return new JaxLauncher();
  }

  @Test
  void rankZeroCoordinates() {
    assertThat(plugin().plan(topology(4, 8)).variables())
        .isEqualTo(Map.of("JAX_COORDINATOR_ADDRESS", "host-0:8476", "JAX_NUM_PROCESSES", "4"));
  }
}
