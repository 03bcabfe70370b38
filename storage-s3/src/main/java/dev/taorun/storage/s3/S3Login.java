package dev.taorun.storage.s3;

import dev.taorun.CredentialException;
import dev.taorun.spi.Variables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileProperty;
import software.amazon.awssdk.regions.Region;

/**
 * Finds the credentials and the region, first in taorun's variables and then as the AWS SDK does.
 */
final class S3Login {
  private static final String FALLBACK_REGION = "us-east-1";

  private final S3Settings settings;
  private final AwsCredentialsProvider provider;
  private final String region;

  S3Login(S3Settings settings) {
    this.settings = settings;
    if (settings.ownKeys().isEmpty() && settings.variable("ACCESS_KEY", "SECRET_KEY").isPresent()) {
      throw new CredentialException(
          "Only one of ACCESS_KEY and SECRET_KEY is set. Set both, or neither to use the AWS SDK's usual sources.");
    }
    String profile = settings.variable("AWS_PROFILE").orElse("default");
    Optional<S3Settings.Keys> keys = settings.ownKeys().or(settings::awsKeys);
    if (keys.isEmpty() && settings.context().isForRemoteCaller()) {
      throw new CredentialException(
          "This needs your own S3 keys. Give ACCESS_KEY and SECRET_KEY in the job's 'secrets'; to read a job that is gone from the cluster, send them with the call.");
    }
    this.provider =
        keys.isPresent()
            ? StaticCredentialsProvider.create(credentialsOf(keys.get()))
            : DefaultCredentialsProvider.builder()
                .profileFile(profiles())
                .profileName(profile)
                .build();
    this.region =
        settings
            .region()
            .or(
                () ->
                    profiles()
                        .profile(profile)
                        .flatMap(found -> found.property(ProfileProperty.REGION)))
            .orElse(FALLBACK_REGION);
    // Resolve the credentials now, so that their absence is not mistaken for a failure of the
    // store.
    resolve();
  }

  AwsCredentialsProvider provider() {
    return provider;
  }

  Region region() {
    return Region.of(region);
  }

  /** What a runner needs, beyond the keys that every job gets. */
  Variables forRunner(boolean ownIdentity) {
    Map<String, String> plain = new HashMap<>(settings.whereabouts());
    plain.putAll(S3Settings.regionVariables(region));
    if (ownIdentity && settings.ownKeys().isEmpty()) {
      return new Variables(plain, Map.of());
    }
    AwsCredentials credentials = resolve();
    Optional<String> token =
        credentials instanceof AwsSessionCredentials session
            ? Optional.of(session.sessionToken())
            : Optional.empty();
    if (token.isPresent()) {
      String expiry =
          credentials
              .expirationTime()
              .map(Instant::toString)
              .or(() -> settings.variable("AWS_CREDENTIAL_EXPIRATION"))
              .map(time -> "at " + time)
              .orElse("at a time that they do not tell");
      settings
          .context()
          .notice(
              "The job gets temporary S3 credentials, which expire "
                  + expiry
                  + ". Uploads fail after that; for a longer job use a service account or lasting keys.");
    }
    return new Variables(
        plain,
        new S3Settings.Keys(credentials.accessKeyId(), credentials.secretAccessKey(), token)
            .toVariables());
  }

  private AwsCredentials resolve() {
    try {
      return provider.resolveCredentials();
    } catch (SdkException e) {
      throw new CredentialException(
          "This job uses S3, and no credentials were found. Set ACCESS_KEY and SECRET_KEY, or use one of the AWS SDK's sources:"
              + " AWS_ACCESS_KEY_ID, a profile, web identity, or a container's or an instance's role. --verbose shows why each failed.",
          e);
    }
  }

  private static AwsCredentials credentialsOf(S3Settings.Keys keys) {
    return keys.sessionToken().isPresent()
        ? AwsSessionCredentials.create(keys.id(), keys.secret(), keys.sessionToken().get())
        : AwsBasicCredentials.create(keys.id(), keys.secret());
  }

  /**
   * Loads the profile files explicitly. The SDK would find them through this process's environment,
   * which may differ from the caller's.
   */
  private ProfileFile profiles() {
    Path folder =
        Path.of(settings.variable("HOME").orElse(System.getProperty("user.home")), ".aws");
    ProfileFile.Aggregator files = ProfileFile.aggregator();
    add(
        files,
        "AWS_SHARED_CREDENTIALS_FILE",
        folder.resolve("credentials"),
        ProfileFile.Type.CREDENTIALS);
    add(files, "AWS_CONFIG_FILE", folder.resolve("config"), ProfileFile.Type.CONFIGURATION);
    return files.build();
  }

  private void add(
      ProfileFile.Aggregator files, String variable, Path usual, ProfileFile.Type type) {
    Path file = settings.variable(variable).map(Path::of).orElse(usual);
    try {
      if (Files.isRegularFile(file) && Files.isReadable(file)) {
        files.addFile(ProfileFile.builder().content(file).type(type).build());
      }
    } catch (IllegalArgumentException e) {
      throw new CredentialException(file + " is not a valid AWS profile file: " + e.getMessage());
    }
  }
}
