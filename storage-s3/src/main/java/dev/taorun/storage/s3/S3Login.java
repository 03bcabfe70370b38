package dev.taorun.storage.s3;

import dev.taorun.CredentialException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;

/**
 * Finds the credentials, first in taorun's variables and then as the AWS CLI does.
 *
 * @param failure what to tell the user if the provider gives none
 */
record S3Login(S3Settings settings, AwsCredentialsProvider provider, String failure) {
  private static final String NONE_FOUND =
      "This job uses S3, and no credentials were found. Set ACCESS_KEY and SECRET_KEY, or use one of the AWS SDK's sources:"
          + " AWS_ACCESS_KEY_ID, a profile, web identity, or a container's or an instance's role."
          + " For a public bucket, add its name to "
          + S3Settings.ANONYMOUS
          + ".";

  static S3Login of(S3Settings settings, AwsProfile profile, S3Endpoint endpoint, AwsHttp http) {
    if (settings.ownKeys().isEmpty() && settings.variable("ACCESS_KEY", "SECRET_KEY").isPresent()) {
      throw new CredentialException(
          "Only one of ACCESS_KEY and SECRET_KEY is set. Set both, or neither to use the AWS SDK's usual sources.");
    }
    Optional<S3Settings.Keys> keys = settings.ownKeys().or(settings::awsKeys);
    if (keys.isEmpty() && settings.context().isForRemoteCaller()) {
      throw new CredentialException(
          "This needs your own S3 keys. Give ACCESS_KEY and SECRET_KEY in the job's 'secrets'; to read a job that is gone from the cluster, send them with the call.");
    }
    S3Login login =
        keys.map(found -> StaticCredentialsProvider.create(credentialsOf(found)))
            .map(provider -> new S3Login(settings, provider, NONE_FOUND))
            .or(
                () ->
                    WebIdentity.of(settings)
                        .map(
                            identity ->
                                new S3Login(
                                    settings,
                                    identity.provider(settings, endpoint, http),
                                    "This job uses S3, and the token in AWS_WEB_IDENTITY_TOKEN_FILE could not be traded for the role in AWS_ROLE_ARN.")))
            .orElseGet(() -> ofProfileOrMachine(settings, profile));
    // Resolve the credentials now, so that their absence is not mistaken for a failure of the
    // store.
    login.resolve();
    return login;
  }

  private static S3Login ofProfileOrMachine(S3Settings settings, AwsProfile profile) {
    if (profile.isNamed() && !profile.exists()) {
      throw new CredentialException(
          "This job uses S3, and "
              + profile
              + " does not exist. Check AWS_PROFILE against 'aws configure list-profiles'.");
    }
    ProfileLogin login = new ProfileLogin(settings, profile);
    return login.isConfigured()
        ? new S3Login(settings, login.provider(), login.advice())
        : new S3Login(
            settings,
            DefaultCredentialsProvider.builder()
                .profileFile(profile.files())
                .profileName(profile.name())
                .build(),
            NONE_FOUND);
  }

  /** The current keys, as the variables of a job. */
  Map<String, String> toVariables() {
    AwsCredentials credentials = resolve();
    Optional<String> token =
        credentials instanceof AwsSessionCredentials session
            ? Optional.of(session.sessionToken())
            : Optional.empty();
    return new S3Settings.Keys(credentials.accessKeyId(), credentials.secretAccessKey(), token)
        .toVariables();
  }

  /** When the current keys expire, in words that follow "expire"; empty if they last. */
  Optional<String> expiry() {
    if (!(resolve() instanceof AwsSessionCredentials session)) {
      return Optional.empty();
    }
    return Optional.of(
        session
            .expirationTime()
            .map(Instant::toString)
            .or(() -> settings.variable("AWS_CREDENTIAL_EXPIRATION"))
            .map(time -> "at " + time)
            .orElse("at a time that they do not tell"));
  }

  private AwsCredentials resolve() {
    try {
      return provider.resolveCredentials();
    } catch (SdkException | UncheckedIOException e) {
      throw new CredentialException(failure + " --verbose shows what failed.", e);
    }
  }

  private static AwsCredentials credentialsOf(S3Settings.Keys keys) {
    return keys.sessionToken().isPresent()
        ? AwsSessionCredentials.create(keys.id(), keys.secret(), keys.sessionToken().get())
        : AwsBasicCredentials.create(keys.id(), keys.secret());
  }
}
