package dev.taorun.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.taorun.CredentialException;
import dev.taorun.model.Location;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.Variables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a pod gets from the files of the AWS CLI. No test here contacts a server. */
class ProfilesTest {
  private static final String KEYS = "aws_access_key_id = id\naws_secret_access_key = secret\n";
  private static final String PRINTED =
      "{\"Version\": 1, \"AccessKeyId\": \"id\", \"SecretAccessKey\": \"secret\", \"SessionToken\": \"token\", \"Expiration\": \"2099-01-01T00:00:00+00:00\"}";
  private static final Location OBJECT = Location.parse("s3://sets/key");

  @TempDir Path home;
  private StandIn caller;

  @BeforeEach
  void start() throws IOException {
    caller = new StandIn(home);
  }

  @AfterEach
  void stop() {
    caller.close();
  }

  private Path write(String name, String content) throws IOException {
    Files.createDirectories(home.resolve(name).getParent());
    return Files.writeString(home.resolve(name), content);
  }

  private Variables forPod(boolean ownIdentity) {
    try (StorageBackend.Store store = caller.open()) {
      return store.runnerVariables(new StandIn.Pod(ownIdentity, List.of(OBJECT)));
    }
  }

  @Test
  void theEndpointIsChosenInTheOrderOfTheCli() throws IOException {
    String profile =
        "[profile lab]\nregion = eu-west-1\nendpoint_url = https://all.test\ns3 =\n  addressing_style = virtual\n";
    caller.with("AWS_DEFAULT_PROFILE", "lab");
    write(".aws/config", profile);
    assertThat(forPod(true).plain())
        .contains(
            entry("S3_ENDPOINT_URL", "https://all.test"),
            entry("AWS_REGION", "eu-west-1"),
            entry("S3_ADDRESSING_STYLE", "virtual"));

    write(
        ".aws/config",
        profile + "services = own\n[services own]\ns3 =\n  endpoint_url = https://s3.test\n");
    assertThat(forPod(true).plain()).containsEntry("S3_ENDPOINT_URL", "https://s3.test");

    caller.with("AWS_ENDPOINT_URL", "https://variable.test");
    assertThat(forPod(true).plain()).containsEntry("S3_ENDPOINT_URL", "https://variable.test");

    caller.with("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "true");
    assertThat(forPod(true).plain()).doesNotContainKey("S3_ENDPOINT_URL");
  }

  @Test
  void aProfileThatDoesNotExistIsNamed() throws IOException {
    write(".aws/config", "[default]\n" + KEYS);
    caller.with("AWS_PROFILE", "labb");

    assertThatThrownBy(() -> forPod(false))
        .isInstanceOf(CredentialException.class)
        .hasMessageContaining("'labb' does not exist");
  }

  @Test
  void aProcessGivesTemporaryKeysAndTheUrlThatTheySignIsWarnedOf() throws IOException {
    write(
        ".aws/config",
        "[default]\nendpoint_url = https://s3.test\ncredential_process = /bin/cat "
            + write("keys.json", PRINTED));

    assertThat(forPod(true).secret()).isEmpty();
    try (StorageBackend.Store store = caller.open()) {
      store.temporaryUrl(OBJECT, Duration.ofDays(7));
    }

    assertThat(caller.notices)
        .singleElement()
        .asString()
        .contains("fetch the runner", "expire at 2099-01-01T00:00:00Z");
    assertThat(forPod(false).secret()).containsEntry("AWS_SESSION_TOKEN", "token");
  }

  @Test
  void theCliIsAskedForARoleThatNeedsAnMfaCode() throws IOException {
    write(
        ".aws/config",
        "[default]\nrole_arn = arn:aws:iam::1:role/r\nmfa_serial = m\nsource_profile = me\n[profile me]\n"
            + KEYS);
    assertThatThrownBy(() -> forPod(false))
        .isInstanceOf(CredentialException.class)
        .hasMessageContaining("needs version 2 of the AWS CLI");

    write(
            "bin/aws",
            "#!/bin/sh\n[ \"$*\" = 'configure export-credentials --format process --profile=default' ] && echo '%s'"
                .formatted(PRINTED))
        .toFile()
        .setExecutable(true);
    assertThat(forPod(false).secret()).containsEntry("AWS_SESSION_TOKEN", "token");
  }

  @ParameterizedTest
  @CsvSource({
    "login_session = arn:aws:iam::1:user/nobody, aws login --profile default",
    "sso_start_url = https://sso.test;sso_region = us-east-1;sso_account_id = 1;sso_role_name = r, aws sso login --profile default"
  })
  void aLoginThatHasLapsedNamesTheCommandThatRenewsIt(String keys, String command)
      throws IOException {
    write(".aws/config", "[default]\nregion = us-east-1\n" + keys.replace(';', '\n'));

    assertThatThrownBy(() -> forPod(false))
        .isInstanceOf(CredentialException.class)
        .hasMessageContaining(command);
  }

  @Test
  void aJobWithOnlyPublicBucketsNeedsNoLogin() {
    // Any attempt to log in would fail on this profile.
    caller.with("AWS_PROFILE", "absent").with("S3_ANONYMOUS_BUCKETS", "sets");

    Variables variables = forPod(false);

    assertThat(variables.secret()).isEmpty();
    assertThat(variables.plain()).containsEntry("S3_ANONYMOUS_BUCKETS", "sets");
  }
}
