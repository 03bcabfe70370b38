package dev.taorun.storage.s3;

import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;
import software.amazon.awssdk.services.sts.auth.StsWebIdentityTokenFileCredentialsProvider;

/**
 * Trades a token for a role's credentials, as a pod with a service account does. The SDK's own
 * client for this would not trust a private authority.
 */
record WebIdentity(String role, Path token) {
  static Optional<WebIdentity> of(S3Settings settings) {
    return settings
        .variable("AWS_ROLE_ARN")
        .flatMap(
            role ->
                settings
                    .variable("AWS_WEB_IDENTITY_TOKEN_FILE")
                    .map(file -> new WebIdentity(role, Path.of(file))));
  }

  AwsCredentialsProvider provider(S3Settings settings, S3Endpoint endpoint, AwsHttp http) {
    Optional<URI> service =
        settings
            .variable(S3Settings.TOKEN_SERVICE, "AWS_ENDPOINT_URL")
            .map(text -> S3Endpoint.parse(S3Settings.TOKEN_SERVICE, text));
    StsClientBuilder client =
        StsClient.builder()
            .httpClientBuilder(http.clientFor(service.orElseGet(() -> endpoint.amazons("sts"))))
            .credentialsProvider(AnonymousCredentialsProvider.create())
            .region(endpoint.region());
    service.ifPresent(client::endpointOverride);
    return StsWebIdentityTokenFileCredentialsProvider.builder()
        .stsClient(client.build())
        .roleArn(role)
        .webIdentityTokenFile(token)
        .roleSessionName(settings.variable("AWS_ROLE_SESSION_NAME").orElse("taorun"))
        .build();
  }
}
