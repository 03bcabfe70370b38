package dev.taorun.cli.host;

import dev.taorun.InvalidInputException;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A Linux distribution for which NVIDIA has packages.
 *
 * @param repository NVIDIA's name for it, such as {@code ubuntu2404}
 */
public record Distribution(PackageManager packages, String repository) {
  /** How packages are installed. */
  public enum PackageManager {
    APT,
    DNF,
    ZYPPER
  }

  private static final Map<String, String> BY_CODE_NAME =
      Map.of("jammy", "ubuntu2204", "noble", "ubuntu2404", "bookworm", "debian12");

  /** Throws {@link InvalidInputException} for a system that this cannot install on. */
  public static Distribution read(Path osRelease) {
    Properties fields = new Properties();
    try (Reader reader = Files.newBufferedReader(osRelease)) {
      fields.load(reader);
    } catch (IOException e) {
      throw new InvalidInputException(
          "gpu-host install",
          "cannot read " + osRelease + ", so the system is unknown; it must be Linux");
    }
    UnaryOperator<String> field = name -> fields.getProperty(name, "").replaceAll("[\"']", "");
    String id = field.apply("ID");
    String major = field.apply("VERSION_ID").replaceFirst("\\..*", "");
    // Derivatives name the release that they are built on.
    return Stream.of("UBUNTU_CODENAME", "DEBIAN_CODENAME", "VERSION_CODENAME")
        .flatMap(name -> Optional.ofNullable(BY_CODE_NAME.get(field.apply(name))).stream())
        .map(repository -> new Distribution(PackageManager.APT, repository))
        .findFirst()
        .or(() -> byRelease(id, major))
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "gpu-host install",
                    "has no plan for "
                        + id
                        + " "
                        + field.apply("VERSION_ID")
                        + ". Install the driver, the CUDA toolkit and the NVIDIA Container Toolkit by NVIDIA's guides."));
  }

  private static Optional<Distribution> byRelease(String id, String major) {
    String release = id + " " + major;
    if (release.matches("(rhel|rocky|almalinux) (9|10)|fedora \\d+")) {
      return Optional.of(
          new Distribution(PackageManager.DNF, (id.equals("fedora") ? "fedora" : "rhel") + major));
    }
    if (release.matches("(opensuse-leap|sles) 15")) {
      return Optional.of(
          new Distribution(PackageManager.ZYPPER, id.equals("sles") ? "sles15" : "opensuse15"));
    }
    return Optional.empty();
  }
}
