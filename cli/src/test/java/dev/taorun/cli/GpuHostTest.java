package dev.taorun.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Every program is a stand-in on a private PATH, so the tests neither inspect nor change this
 * machine.
 */
class GpuHostTest {
  private static final String UBUNTU = "ID=pop\nUBUNTU_CODENAME=noble";

  @TempDir Path bin;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();

  @BeforeEach
  void standIns() throws IOException {
    for (String name :
        List.of("curl", "dpkg", "tee", "apt-get", "dnf", "zypper", "modprobe", "sudo")) {
      program(
          name,
          "echo \"" + name + " $*\" >>\"$PATH/calls\"; [ " + name + " != tee ] || read -r line");
    }
    program("id", "echo 0");
  }

  private void program(String name, String script) throws IOException {
    assertThat(
            Files.writeString(bin.resolve(name), "#!/bin/sh\n" + script + "\n")
                .toFile()
                .setExecutable(true))
        .isTrue();
  }

  private void host(String driver, String cuda, String toolkit) throws IOException {
    program("nvidia-smi", "echo " + driver);
    program("nvcc", "echo 'Cuda compilation tools, release " + cuda + ", V1.2.3'");
    program("dpkg-query", "printf " + toolkit + "-1");
  }

  private int run(String line) {
    Map<String, String> environment =
        Map.of("PATH", bin.toString(), "CUDA_HOME", bin.toString(), "HOME", bin.toString());
    return new Cli(new Terminal(output, false, output, false), environment)
        .run(List.of(line.split(" ")));
  }

  private int install(String osRelease, String flags) throws IOException {
    return run(
        "gpu-host install --os-release "
            + Files.writeString(bin.resolve("os-release"), osRelease)
            + flags);
  }

  @Test
  void newerVersionsPassAndFlagsRaiseTheBar() throws IOException {
    host("590.44.01", "13.0", "1.19.0");

    assertThat(run("gpu-host check")).isZero();
    assertThat(run("gpu-host check --min-container-toolkit-version 1.19.1")).isEqualTo(1);
    assertThat(output.toString(UTF_8).lines())
        .contains(
            "OK: CUDA: 13.0",
            "MISSING: NVIDIA Container Toolkit: 1.19.1 or newer is needed; found 1.19.0");
  }

  @Test
  void versionsAreComparedAsNumbers() throws IOException {
    host("575.57", "9.2", "1.9.0");

    assertThat(run("gpu-host check")).isEqualTo(1);
    assertThat(output.toString(UTF_8).lines())
        .hasSize(3)
        .allMatch(line -> line.startsWith("MISSING: "));
  }

  @Test
  void doctorSaysWhenToSkipTheCheck() {
    assertThat(run("doctor --platform local")).isEqualTo(1);
    assertThat(output.toString(UTF_8)).contains("set TAO_K8S_SKIP_NODE_RUNTIME_CHECK=1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ID=pop;UBUNTU_CODENAME=noble | ubuntu2404 | apt-get install -y linux-headers-",
        "ID=\"rocky\";VERSION_ID=\"9.4\" | rhel9 | dnf install -y kernel-devel-",
        "ID=sles;VERSION_ID=15.6 | sles15 | zypper --non-interactive"
      })
  void installRunsItsPlanAndChecksAgain(String osRelease, String repository, String install)
      throws IOException {
    assertThat(install(osRelease.replace(';', '\n'), " --yes"))
        .as("the stand-ins install nothing")
        .isEqualTo(1);

    assertThat(bin.resolve("calls"))
        .content()
        .contains("/" + repository + "/", install, "cuda-toolkit-13-0", "libnvidia-container1")
        .endsWith("modprobe nvidia\n");
  }

  @Test
  void onlyWhatIsMissingIsInstalledThroughSudo() throws IOException {
    host("580.1", "13.0", "1.18.0");
    program("id", "echo 1000");

    install(UBUNTU, " --yes");

    assertThat(Files.readAllLines(bin.resolve("calls")))
        .allMatch(call -> call.startsWith("sudo "))
        .last()
        .asString()
        .startsWith("sudo apt-get install -y nvidia-container-toolkit ");
  }

  @Test
  void nothingRunsWithoutConsentOrOnAnUnknownSystem() throws IOException {
    InputStream keyboard = System.in;
    System.setIn(new ByteArrayInputStream("n\n".getBytes(UTF_8)));
    try {
      assertThat(install(UBUNTU, "")).isEqualTo(1);
    } finally {
      System.setIn(keyboard);
    }
    assertThat(install("ID=arch", " --yes")).isEqualTo(2);

    assertThat(output.toString(UTF_8))
        .contains("The plan:", "apt-get update", "nothing was changed", "has no plan for arch");
    assertThat(bin.resolve("calls")).doesNotExist();
  }

  @Test
  void aFailedStepEndsTheInstall() throws IOException {
    program("curl", "exit 22");

    assertThat(install(UBUNTU, " --yes")).isEqualTo(1);
    assertThat(bin.resolve("calls")).doesNotExist();
  }
}
