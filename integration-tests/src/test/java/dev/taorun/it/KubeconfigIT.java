package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Relay;
import java.io.IOException;
import java.net.URI;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The packaged command must reach the real API server with each kind of login and route that
 * kubectl supports.
 */
class KubeconfigIT extends OnCluster {
  @BeforeEach
  void useThePackagedCommand() {
    user = user.packaged();
  }

  private String decoded(String section, String key) {
    return new String(Base64.getDecoder().decode(admin(section, key)), UTF_8);
  }

  private String adminLogin() {
    return "client-certificate-data: "
        + admin("user", "client-certificate-data")
        + ", client-key-data: "
        + admin("user", "client-key-data");
  }

  private String trust() {
    return ", certificate-authority-data: " + admin("cluster", "certificate-authority-data");
  }

  private Relay relay(boolean asProxy) throws IOException {
    return new Relay(URI.create(admin("cluster", "server")), asProxy);
  }

  /**
   * {@code KUBECONFIG} may list several files, and the first definition of a name wins. The test
   * cluster's key is in SEC1 form, which k3s writes and the JDK does not read by itself.
   */
  @Test
  void severalFilesAreMergedAndPathsStartAtTheirOwnFile() {
    user.write("b/tls.crt", decoded("user", "client-certificate-data"));
    user.write("b/tls.key", decoded("user", "client-key-data"));
    String first =
        user.write(
            "a.yaml",
            "current-context: lab\nclusters: [{name: lab, cluster: {" + realCluster() + "}}]");
    String second =
        user.write(
            "b/b.yaml",
            """
            current-context: other
            contexts: [{name: lab, context: {cluster: lab, user: lab, namespace: %s}}]
            clusters: [{name: lab, cluster: {server: "https://loses.invalid"}}]
            users: [{name: lab, user: {client-certificate: tls.crt, client-key: tls.key}}]
            """
                .formatted(namespace));

    String id =
        user.without("TAO_K8S_NAMESPACE")
            .with("KUBECONFIG", first + "::absent:" + second)
            .submit(job("command: 'true'"));

    assertThat(decoded("user", "client-key-data")).contains("BEGIN EC PRIVATE KEY");
    assertThat(objects()).contains("job.batch/" + id);
  }

  /**
   * A login plugin may return a certificate in place of a token, with an EC key whose PEM header
   * does not name the algorithm.
   */
  @Test
  void anExecPluginMayGiveACertificateWithAPkcs8Key() {
    String key =
        Child.run(
                "openssl",
                "pkey",
                "-in",
                user.write("sec1.key", decoded("user", "client-key-data")))
            .ok()
            .out();
    String status =
        "{\"status\": {\"clientCertificateData\": \"%s\", \"clientKeyData\": \"%s\"}}"
            .formatted(decoded("user", "client-certificate-data"), key);

    withKubeconfig(
            realCluster(),
            "exec: {command: cat, args: ['"
                + user.write("reply.json", status.replace("\n", "\\n"))
                + "']}")
        .taorun("list")
        .ok();

    assertThat(
            withKubeconfig(realCluster(), "exec: {command: echo, args: ['{}']}")
                .taorun("list")
                .exits(3)
                .err())
        .contains("neither a token nor a certificate");
    assertThat(
            withKubeconfig(realCluster(), "exec: {command: absent, installHint: Get it}")
                .taorun("list")
                .exits(3)
                .err())
        .contains("'absent' is not installed. Get it");
    assertThat(withKubeconfig(realCluster(), "token: not-the-token").taorun("list").exits(3).err())
        .contains("Could not authenticate", "401")
        .doesNotContain("not-the-token");
  }

  /** Through a tunnel, the server's address is not among the names in its certificate. */
  @Test
  void tlsServerNameIsUsedToVerifyTheServer() throws IOException {
    try (Relay relay = relay(false)) {
      String cluster = "server: 'https://127.0.0.1:" + relay.port() + "'" + trust();

      withKubeconfig(cluster + ", tls-server-name: kubernetes.default.svc", adminLogin())
          .taorun("list")
          .ok();

      assertThat(
              withKubeconfig(cluster + ", tls-server-name: other.test", adminLogin())
                  .taorun("list")
                  .exits(3)
                  .err())
          .contains("is for another name");
    }
  }

  /**
   * The client must still trust the cluster's own authority when it uses a proxy. Only the proxy
   * can resolve the server's name here.
   */
  @Test
  void aProxyIsUsedWithTheClustersOwnAuthority() throws IOException {
    try (Relay proxy = relay(true)) {
      String cluster =
          "server: 'https://api.invalid', tls-server-name: kubernetes.default.svc" + trust();
      String address = "127.0.0.1:" + proxy.port();

      withKubeconfig(cluster + ", proxy-url: 'http://" + address + "'", adminLogin())
          .taorun("list")
          .ok();
      withKubeconfig(cluster, adminLogin()).with("HTTPS_PROXY", address).taorun("list").ok();

      assertThat(
              withKubeconfig(cluster + ", proxy-url: 'ftp://" + address + "'", adminLogin())
                  .taorun("list")
                  .exits(3)
                  .err())
          .contains("ftp:// proxy is not supported");
    }
  }

  /**
   * A followed log must not time out while the job prints nothing, nor hang when a proxy stops
   * forwarding without closing the connection.
   */
  @Test
  @Tag("slow")
  void aFollowOutlastsSilenceAndAStalledConnection() throws IOException {
    String id = user.submit(job("command: echo one; sleep 65; echo two; sleep 20; echo three"));
    try (Relay relay = relay(false);
        Child follow =
            withKubeconfig(
                    "server: 'https://127.0.0.1:"
                        + relay.port()
                        + "', tls-server-name: kubernetes.default.svc"
                        + trust(),
                    adminLogin())
                .start("logs", "-f", id)) {
      Patiently.until(() -> assertThat(follow.out()).contains("two"));
      relay.stall();

      assertThat(follow.finish().ok().lines()).containsExactly("one", "two", "three");
    }
  }
}
