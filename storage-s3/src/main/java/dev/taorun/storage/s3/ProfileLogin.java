package dev.taorun.storage.s3;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ProcessCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileProperty;

/**
 * Logs in as a profile says. Where the SDK fails, the AWS CLI is asked, because only it can prompt
 * for an MFA code, and only it takes a private authority to the services that issue credentials. A
 * profile that fails never falls back on the machine's role, which would be another identity.
 */
record ProfileLogin(S3Settings settings, AwsProfile profile) {
  private static final String SSO_SESSION = "sso_session";

  boolean isConfigured() {
    return profile.hasAny(
        ProfileProperty.AWS_ACCESS_KEY_ID,
        ProfileProperty.ROLE_ARN,
        ProfileProperty.CREDENTIAL_PROCESS,
        ProfileProperty.SSO_ROLE_NAME,
        ProfileProperty.LOGIN_SESSION);
  }

  AwsCredentialsProvider provider() {
    AwsCredentialsProviderChain.Builder chain =
        AwsCredentialsProviderChain.builder()
            .addCredentialsProvider(SystemPropertyCredentialsProvider.create());
    if (!needsCode()) {
      chain.addCredentialsProvider(
          ProfileCredentialsProvider.builder()
              .profileFile(profile.files())
              .profileName(profile.name())
              .build());
    }
    return chain
        .addCredentialsProvider(ProcessCredentialsProvider.builder().command(askCli()).build())
        .build();
  }

  /** What to tell a user whose profile gave no credentials. */
  String advice() {
    String command = "sts get-caller-identity";
    if (profile.hasAny(SSO_SESSION, ProfileProperty.SSO_START_URL)) {
      command = "sso login";
    } else if (profile.hasAny(ProfileProperty.LOGIN_SESSION)) {
      command = "login";
    }
    return "This job uses S3, and %s gave no credentials. %sRun 'aws %s --profile %s', and try again."
        .formatted(
            profile,
            needsCode() ? "Its MFA code needs version 2 of the AWS CLI on the PATH. " : "",
            command,
            profile.name());
  }

  private boolean needsCode() {
    return profile.hasAny(ProfileProperty.ROLE_ARN) && profile.hasAny(ProfileProperty.MFA_SERIAL);
  }

  private List<String> askCli() {
    List<String> command = new ArrayList<>(List.of("env"));
    Stream.of("PATH", "HOME", AwsProfile.CONFIG_VARIABLE, AwsProfile.CREDENTIALS_VARIABLE)
        .forEach(
            name -> settings.variable(name).ifPresent(value -> command.add(name + "=" + value)));
    // The CLI prompts on the terminal. Without one it would wait for good on its standard input.
    command.addAll(
        List.of(
            "/bin/sh",
            "-c",
            "exec aws configure export-credentials --format process \"--profile=$0\" </dev/null",
            profile.name()));
    return command;
  }
}
