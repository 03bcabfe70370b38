package dev.taorun.cli.host;

import dev.taorun.model.Check;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks whether this machine has the driver, CUDA and Container Toolkit that TAO's images need.
 */
public record HostCheck(Programs programs, Minimums minimums) {
  static final String DRIVER = "NVIDIA driver";
  static final String CUDA = "CUDA";
  static final String TOOLKIT = "NVIDIA Container Toolkit";

  private static final String TOOLKIT_PACKAGE = "nvidia-container-toolkit";

  /** The oldest acceptable versions. */
  public record Minimums(Version driver, Version cuda, Version toolkit) {
    public static final Minimums DEFAULT =
        new Minimums(Version.parse("580"), Version.parse("13.0"), Version.parse("1.19.0"));
  }

  public List<Check> run() {
    return List.of(
        judge(DRIVER, driver(), minimums.driver()),
        judge(CUDA, cuda(), minimums.cuda()),
        judge(TOOLKIT, toolkit(), minimums.toolkit()));
  }

  /** A driver that lists no GPU is of no use, whatever its version. */
  private Optional<Version> driver() {
    return programs
        .output("nvidia-smi", "-L")
        .flatMap(
            gpus ->
                version("^", "nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"));
  }

  /** Also looks in the usual folders, because NVIDIA's packages do not put nvcc on the PATH. */
  private Optional<Version> cuda() {
    String home = programs.environment().get("CUDA_HOME");
    Stream<String> homes =
        home != null
            ? Stream.of(home)
            : Stream.of(
                "/usr/local/cuda-" + minimums.cuda().part(0) + "." + minimums.cuda().part(1),
                "/usr/local/cuda");
    return Stream.concat(Stream.of("nvcc"), homes.map(folder -> folder + "/bin/nvcc"))
        .flatMap(nvcc -> programs.output(nvcc, "--version").stream())
        .findFirst()
        .flatMap(output -> Version.after("release ", output));
  }

  private Optional<Version> toolkit() {
    return version("^", "dpkg-query", "-W", "-f=${Version}", TOOLKIT_PACKAGE)
        .or(() -> version("^", "rpm", "-q", "--qf", "%{VERSION}", TOOLKIT_PACKAGE))
        .or(() -> version("version ", "nvidia-ctk", "--version"));
  }

  /** Runs the command, and returns the version that follows the pattern in its output. */
  private Optional<Version> version(String pattern, String... command) {
    return programs.output(command).flatMap(output -> Version.after(pattern, output));
  }

  private static Check judge(String name, Optional<Version> found, Version minimum) {
    if (found.isPresent() && found.get().isAtLeast(minimum)) {
      return Check.ok(name, found.get().toString());
    }
    return Check.fail(
        name,
        minimum + " or newer is needed; found " + found.map(Version::toString).orElse("none"),
        "Run 'taorun gpu-host install'.");
  }
}
