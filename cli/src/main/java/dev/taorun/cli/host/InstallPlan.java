package dev.taorun.cli.host;

import static java.util.stream.Collectors.toSet;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Check;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The commands that install what a host check found missing, and nothing else. */
public record InstallPlan(Distribution system, Version cuda, Programs programs) {
  private static final String CUDA_REPOSITORIES =
      "https://developer.download.nvidia.com/compute/cuda/repos/";
  private static final String TOOLKIT_REPOSITORY = "https://nvidia.github.io/libnvidia-container/";
  private static final List<String> TOOLKIT_PACKAGES =
      List.of(
          "nvidia-container-toolkit",
          "nvidia-container-toolkit-base",
          "libnvidia-container-tools",
          "libnvidia-container1");

  /**
   * One command, which is run without a shell.
   *
   * @param required whether its failure ends the install
   */
  public record Step(List<String> command, Optional<String> input, boolean required) {
    private Step withSudo() {
      return new Step(Stream.concat(Stream.of("sudo"), command.stream()).toList(), input, required);
    }

    @Override
    public String toString() {
      return input.map(text -> "echo '" + text + "' | ").orElse("") + String.join(" ", command);
    }
  }

  public List<Step> stepsFor(List<Check> checks) {
    Set<String> missing =
        checks.stream()
            .filter(check -> check.level() == Check.Level.FAIL)
            .map(Check::name)
            .collect(toSet());
    List<String> packages = new ArrayList<>();
    if (missing.contains(HostCheck.DRIVER)) {
      packages.addAll(driverPackages());
    }
    if (missing.contains(HostCheck.CUDA)) {
      packages.add("cuda-toolkit-" + cuda.part(0) + "-" + cuda.part(1));
    }
    if (missing.contains(HostCheck.TOOLKIT)) {
      packages.addAll(TOOLKIT_PACKAGES);
    }
    List<Step> steps = new ArrayList<>(repositories());
    steps.add(step(installCommand() + " " + String.join(" ", packages)));
    if (missing.contains(HostCheck.DRIVER)) {
      // This step is optional: it fails while an older driver is loaded, and a reboot then loads
      // the new one.
      steps.add(new Step(List.of("modprobe", "nvidia"), Optional.empty(), false));
    }
    boolean root =
        programs
            .output("id", "-u")
            .orElse(System.getProperty("user.name").equals("root") ? "0" : "")
            .equals("0");
    return root ? steps : steps.stream().map(Step::withSudo).toList();
  }

  private List<Step> repositories() {
    String cudaRepository = CUDA_REPOSITORIES + system.repository() + "/" + architecture() + "/";
    String cudaFile = "cuda-" + system.repository() + ".repo";
    String toolkitFile = TOOLKIT_REPOSITORY + "stable/rpm/nvidia-container-toolkit.repo";
    String keyring = "/var/cache/apt/archives/cuda-keyring.deb";
    String key = "/usr/share/keyrings/nvidia-container-toolkit.asc";
    return switch (system.packages()) {
      case APT ->
          List.of(
              fetch(cudaRepository + "cuda-keyring_1.1-1_all.deb", keyring),
              step("dpkg -i " + keyring),
              fetch(TOOLKIT_REPOSITORY + "gpgkey", key),
              new Step(
                  List.of("tee", "/etc/apt/sources.list.d/nvidia-container-toolkit.list"),
                  Optional.of(
                      "deb [signed-by=" + key + "] " + TOOLKIT_REPOSITORY + "stable/deb/$(ARCH) /"),
                  true),
              step("apt-get update"));
      case DNF ->
          List.of(
              fetch(cudaRepository + cudaFile, "/etc/yum.repos.d/" + cudaFile),
              fetch(toolkitFile, "/etc/yum.repos.d/nvidia-container-toolkit.repo"));
      case ZYPPER ->
          List.of(
              fetch(cudaRepository + cudaFile, "/etc/zypp/repos.d/" + cudaFile),
              fetch(toolkitFile, "/etc/zypp/repos.d/nvidia-container-toolkit.repo"));
    };
  }

  private List<String> driverPackages() {
    String kernel = System.getProperty("os.version");
    return switch (system.packages()) {
      case APT -> List.of("linux-headers-" + kernel, "nvidia-open");
      case DNF ->
          List.of(
              "kernel-devel-" + kernel,
              "kernel-headers",
              "nvidia-driver-cuda",
              "kmod-nvidia-open-dkms");
      case ZYPPER -> List.of("kernel-default-devel", "nvidia-open-driver-G06-signed-kmp-default");
    };
  }

  private String installCommand() {
    return switch (system.packages()) {
      case APT -> "apt-get install -y";
      case DNF -> "dnf install -y";
      case ZYPPER -> "zypper --non-interactive --gpg-auto-import-keys install";
    };
  }

  private static String architecture() {
    return switch (System.getProperty("os.arch")) {
      case "amd64", "x86_64" -> "x86_64";
      case "aarch64" -> "sbsa";
      default ->
          throw new InvalidInputException(
              "gpu-host install", "NVIDIA has packages only for x86_64 and arm64");
    };
  }

  private static Step fetch(String url, String file) {
    return step("curl -fsSL -o " + file + " " + url);
  }

  private static Step step(String words) {
    return new Step(List.of(words.split(" ")), Optional.empty(), true);
  }
}
