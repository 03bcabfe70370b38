package dev.taorun.storage.s3;

import dev.taorun.CredentialException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileProperty;

/**
 * The chosen profile in the AWS CLI's files. The files are loaded explicitly, because the SDK would
 * find them through this process's environment, which may differ from the caller's.
 *
 * @param isNamed whether the user asked for this profile, so that its absence is a mistake
 */
record AwsProfile(ProfileFile files, String name, boolean isNamed, Path home) {
  static final String CONFIG_VARIABLE = "AWS_CONFIG_FILE";
  static final String CREDENTIALS_VARIABLE = "AWS_SHARED_CREDENTIALS_FILE";

  static AwsProfile of(S3Settings settings) {
    Path home = Path.of(settings.variable("HOME").orElse(System.getProperty("user.home")));
    ProfileFile.Aggregator files = ProfileFile.aggregator();
    add(
        files,
        expand(settings.variable(CREDENTIALS_VARIABLE).orElse("~/.aws/credentials"), home),
        ProfileFile.Type.CREDENTIALS);
    add(
        files,
        expand(settings.variable(CONFIG_VARIABLE).orElse("~/.aws/config"), home),
        ProfileFile.Type.CONFIGURATION);
    Optional<String> name = settings.variable("AWS_PROFILE", "AWS_DEFAULT_PROFILE");
    return new AwsProfile(files.build(), name.orElse("default"), name.isPresent(), home);
  }

  boolean exists() {
    return files.profile(name).isPresent();
  }

  /** A key that is nested under another is named like {@code s3.addressing_style}. */
  Optional<String> property(String key) {
    return files
        .profile(name)
        .flatMap(found -> found.property(key))
        .filter(text -> !text.isEmpty());
  }

  boolean hasAny(String... keys) {
    return Stream.of(keys).anyMatch(key -> property(key).isPresent());
  }

  /** The endpoint for S3 in the profile's {@code services} section, or else that for all. */
  Optional<String> endpoint() {
    return property("services")
        .flatMap(section -> files.getSection("services", section))
        .flatMap(services -> services.property("s3." + ProfileProperty.ENDPOINT_URL))
        .or(() -> property(ProfileProperty.ENDPOINT_URL));
  }

  Optional<String> caBundle() {
    return property("ca_bundle").map(file -> expand(file, home).toString());
  }

  private static Path expand(String path, Path home) {
    return path.startsWith("~/") ? home.resolve(path.substring(2)) : Path.of(path);
  }

  private static void add(ProfileFile.Aggregator files, Path file, ProfileFile.Type type) {
    try {
      if (Files.isRegularFile(file) && Files.isReadable(file)) {
        files.addFile(ProfileFile.builder().content(file).type(type).build());
      }
    } catch (IllegalArgumentException e) {
      throw new CredentialException(file + " is not a valid AWS profile file: " + e.getMessage());
    }
  }

  @Override
  public String toString() {
    return "the AWS profile '" + name + "'";
  }
}
