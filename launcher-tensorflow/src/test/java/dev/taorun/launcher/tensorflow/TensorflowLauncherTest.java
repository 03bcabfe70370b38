package dev.taorun.launcher.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.JobSpec;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.testkit.DistributedLauncherContract;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TensorflowLauncherTest extends DistributedLauncherContract {
  @Override
  protected DistributedLauncher plugin() {
    return new TensorflowLauncher();
  }

  @Test
  void ranksThatShareAHostGetAPortEachAndIpv6IsBracketed(@TempDir Path folder) throws Exception {
    Files.writeString(folder.resolve("addresses"), "10.0.0.1\n10.0.0.1\nfd00::2\n");
    String script =
        "setup() {\n%s\n}; TAORUN_ADDRESSES=addresses TAORUN_RANK=1; setup; printenv TF_CONFIG"
            .formatted(plugin().plan(topology(3, 0)).setup().orElseThrow());

    Process bash =
        new ProcessBuilder("bash", "-c", script)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();

    assertThat(bash.inputReader().readLine())
        .isEqualToIgnoringWhitespace(
"""
{"cluster": {"worker": ["10.0.0.1:2222", "10.0.0.1:2223", "[fd00::2]:2222"]},
 "task": {"type": "worker", "index": 1}}""");
  }

  @Test
  void aJobsOwnConfigIsRefused() {
    JobSpec job = topology(2, 0).job().toBuilder().envVar("TF_CONFIG", "{}").build();

    assertThat(plugin().validate(job)).singleElement().asString().contains("launcher: none");
  }
}
