package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.taorun.it.harness.ProductImage;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests the checks that run before anything is created, and the sources of S3 credentials. */
class DataChecksIT extends WithBucket {
  private static final String[] KEYS = {"ACCESS_KEY", "SECRET_KEY"};

  @Test
  void aJobThatCannotWorkIsRefusedByItsUri() {
    put(uri("cats-old/a"), "a");
    String outputs = job("outputs: [/results/]\ncommand: 'true'");

    assertThat(
            user.taorun(
                    "submit",
                    job(
                        "inputs: {/a: '%s', /b: '%s'}\ncommand: 'true'"
                            .formatted(uri("cats"), uri("dogs/"))))
                .exits(2)
                .err())
        .contains(uri("cats"), uri("dogs/"));
    assertThat(
            user.taorun("submit", outputs, "--set", "results_root=s3://absent/runs").exits(3).err())
        .contains("s3://absent/runs/", "NoSuchBucket");
    assertThat(user.without("S3_BUCKET_NAME").taorun("submit", outputs).exits(2).err())
        .contains("nowhere to go");
    assertThat(user.without(KEYS).taorun("submit", outputs).exits(3).err())
        .contains("CredentialError", "ACCESS_KEY");
    assertThat(user.with("SECRET_KEY", "wrong-value").taorun("submit", outputs).exits(3).err())
        .contains("rejected the credentials")
        .doesNotContain("wrong-value");
    assertThat(objects()).isEmpty();
    assertThat(user.history()).isEmpty();
  }

  @Test
  void anEndpointOnLocalhostGetsAWarning() throws IOException {
    try (ServerSocket ours = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Parallel.daemon("hang up", () -> hangUpOnEveryone(ours));

      Run run =
          user.with("S3_ENDPOINT_URL", "http://localhost:" + ours.getLocalPort())
              .taorun("submit", job("outputs: [/results/]\ncommand: 'true'"));

      assertThat(run.exits(3).err()).contains("pods cannot reach it", "S3 could not be reached");
    }
  }

  @Test
  void keysFromAProfileAreShippedUnlessThePodHasAnAccountOfItsOwn() {
    String secret = cluster.environment().get("SECRET_KEY");
    user.write(
        ".aws/credentials",
        "[lab]\naws_access_key_id = %s\naws_secret_access_key = %s\n"
            .formatted(cluster.environment().get("ACCESS_KEY"), secret));
    User byProfile = user.without(KEYS).with("AWS_PROFILE", "lab");
    String file =
        job(
            "keep_logs: true\ncommand: '[ -n \"$SECRET_KEY\" ] && [ $SECRET_KEY = $AWS_SECRET_ACCESS_KEY ]'");

    byProfile.taorun("run", file).ok();
    // No node matches, so no pod starts and goes looking for credentials.
    String id =
        byProfile.submit(
            file,
            "--set",
            "options.kubernetes.service_account=default",
            "--set",
            "node_selector.a=b");

    assertThat(kubectl("get", "secret", id, "-o", "json").ok().json().path("data").fieldNames())
        .toIterable()
        .containsExactly("runner.TAORUN_BUNDLE_URL");
    assertThat(kubectl("get", "jobs,configmaps", "-o", "yaml").ok().out() + user.history())
        .doesNotContain(secret, "X-Amz-Signature");
  }

  @Test
  void webIdentityIsAmongTheSources() throws IOException {
    HttpServer tokenService =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    tokenService.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange
              .getResponseBody()
              .write(
                  """
          <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
          <AccessKeyId>a</AccessKeyId><SecretAccessKey>b</SecretAccessKey><SessionToken>c</SessionToken>
          <Expiration>2099-01-01T00:00:00Z</Expiration></Credentials>
          <AssumedRoleUser><Arn>arn:aws:sts::123456789012:assumed-role/r/s</Arn></AssumedRoleUser>
          </AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>
          """
                      .getBytes(UTF_8));
          exchange.close();
        });
    tokenService.start();
    try {
      User federated =
          user.without(KEYS)
              .with(
                  Map.of(
                      "AWS_ROLE_ARN",
                      "arn:aws:iam::123456789012:role/r",
                      "AWS_WEB_IDENTITY_TOKEN_FILE",
                      user.write("token", "jwt"),
                      "AWS_REGION",
                      "us-east-1",
                      "AWS_ENDPOINT_URL_STS",
                      "http://127.0.0.1:" + tokenService.getAddress().getPort()));

      Run run = federated.taorun("submit", job("keep_logs: true\ncommand: 'true'"));

      assertThat(run.exits(3).err())
          .contains(
              "temporary S3 credentials, which expire at 2099-01-01T00:00:00Z",
              "rejected the credentials");
    } finally {
      tokenService.stop(0);
    }
  }

  @Test
  void aRunnerThatWasTamperedWithIsNotStarted() {
    User owner = user.with("TAORUN_RESULTS_ROOT", uri("root"));
    String file = job("keep_logs: true\ncommand: echo ran");
    owner.taorun("run", file).ok();
    sizes(uri("root/.taorun/blobs/"))
        .forEach(
            (name, size) -> put(uri("root/.taorun/blobs/" + name), "x".repeat(size.intValue())));

    Run run = owner.taorun("run", file).exits(1);

    assertThat(run.err()).contains("SHA-256 is not the one that was submitted");
    assertThat(run.lines()).doesNotContain("ran");
  }

  @Tag("slow")
  @Test
  void anImageThatHoldsTheRunnerNeedsNoResultsRoot() {
    assumeScriptCluster();

    String file =
        job(
            "inputs: {/data/a.txt: '%s'}\ncommand: cat /data/a.txt"
                .formatted(put(uri("a.txt"), "read\n")));

    Run run =
        user.without("S3_BUCKET_NAME")
            .with("TAORUN_RUNNER_IMAGE", ProductImage.name())
            .taorun("run", file);

    assertThat(run.ok().lines()).contains("read");
    assertThat(user.without("S3_BUCKET_NAME").taorun("run", file).exits(1).err())
        .contains("has no runner");
  }

  private static void hangUpOnEveryone(ServerSocket server) {
    try {
      while (true) {
        server.accept().close();
      }
    } catch (IOException closed) {
      assertThat(server.isClosed()).isTrue();
    }
  }
}
