package dev.taorun.benchmarks;

import java.io.IOException;
import java.net.URI;

/** A store over TLS behind a {@link Relay}, which the lab's jobs use until it is closed. */
final class DistantStore implements AutoCloseable {
  private static final int STORE_PORT = 9445;
  private static final int RELAY_PORT = 9446;

  private final Lab lab;
  private final Process relay;

  DistantStore(Lab lab) throws IOException {
    this.lab = lab;
    String host = URI.create(System.getenv("S3_ENDPOINT_URL")).getHost();
    lab.environment().put("AWS_CA_BUNDLE", lab.sh("\"$CLUSTER\" start tls"));
    // This machine's own authorities would be shipped to the runner, and the peer has none.
    lab.environment().remove("SSL_CERT_FILE");
    lab.environment().put("S3_ENDPOINT_URL", "https://" + host + ":" + RELAY_PORT);
    // Pods can reach the control plane's network, but not this machine's own.
    this.relay =
        new ProcessBuilder(
                "nsenter",
                "--net=/run/netns/tao-control",
                "java",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Relay.class.getName(),
                host,
                String.valueOf(RELAY_PORT),
                String.valueOf(STORE_PORT))
            .inheritIO()
            .start();
    lab.sh(
        "until curl -fsS --cacert \"$AWS_CA_BUNDLE\" \"$S3_ENDPOINT_URL/minio/health/live\"; do sleep 0.2; done");
  }

  @Override
  public void close() {
    relay.destroyForcibly();
    lab.environment().remove("AWS_CA_BUNDLE");
    lab.sh("\"$CLUSTER\" stop tls");
  }
}
