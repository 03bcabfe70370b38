package dev.taorun.launcher.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.JobSpec;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Topology;
import dev.taorun.testkit.DistributedLauncherContract;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MpiLauncherTest extends DistributedLauncherContract {
  @TempDir Path folder;

  private record Shape(JobSpec job, Placement placement) implements Topology {}

  @Override
  protected DistributedLauncher plugin() {
    return new MpiLauncher();
  }

  @Test
  void eachMpiGetsAHostfileInItsOwnFormatWithOneLinePerHost() throws Exception {
    Files.writeString(folder.resolve("addresses"), "10.0.0.1\n10.0.0.1\n10.0.0.2\n");
    Topology topology =
        new Shape(
            topology(3, 4).job(),
            Placement.builder(List.of("a", "b", "c"), "INDEX", "/files", folder.toString())
                .build());
    String script =
        "setup() {\n%s\n}; TAORUN_ADDRESSES=addresses; setup; cat \"$TAORUN_HOSTFILE\" \"$HYDRA_HOST_FILE\""
            .formatted(plugin().plan(topology).setup().orElseThrow());

    Process bash =
        new ProcessBuilder("bash", "-c", script)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();

    assertThat(bash.inputReader().lines())
        .containsExactly("10.0.0.1 slots=8", "10.0.0.2 slots=4", "10.0.0.1:8", "10.0.0.2:4");
  }

  @Test
  void aJobMayChangeADefaultButNotWhatTheRelayNeeds() {
    JobSpec job =
        topology(2, 0).job().toBuilder()
            .envVar("MASTER_PORT", "1234")
            .envVar("HYDRA_LAUNCHER", "ssh")
            .build();

    assertThat(plugin().validate(job))
        .singleElement()
        .asString()
        .contains("env_vars.HYDRA_LAUNCHER");
    assertThat(plugin().plan(new Shape(job, topology(2, 0).placement())).variables())
        .doesNotContainKey("MASTER_PORT");
  }
}
