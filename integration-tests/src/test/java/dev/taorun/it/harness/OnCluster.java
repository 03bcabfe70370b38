package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a new user, with a namespace and a home of their own. */
public abstract class OnCluster {
  private static final Path NO_INPUT = Path.of("/dev/null");

  @RegisterExtension final ClusterExtension extension = new ClusterExtension();
  protected final String namespace = "test-" + UUID.randomUUID().toString().substring(0, 8);
  protected TestCluster cluster;
  protected User user;
  protected String base;

  @BeforeEach
  void createNamespace(@TempDir Path home) {
    cluster = extension.cluster();
    base = cluster.image(TestCluster.Image.BASE);
    user =
        User.at(home)
            .with(cluster.environment())
            .with("TAO_K8S_NAMESPACE", namespace)
            .with("TAORUN_RUNNER_IMAGE", cluster.image(TestCluster.Image.JRE));
    kubectl("create", "namespace", namespace).ok();
    Patiently.until(() -> kubectl("get", "serviceaccount", "default").ok());
  }

  @AfterEach
  void deleteNamespace() {
    if (cluster != null) {
      kubectl("delete", "namespace", namespace, "--wait=false");
    }
  }

  protected Run kubectl(String... arguments) {
    return kubectl(NO_INPUT, arguments);
  }

  protected Run kubectl(Path input, String... arguments) {
    return cluster.kubectl(
        input, Stream.concat(Stream.of("-n", namespace), Stream.of(arguments)).toList());
  }

  protected void create(String manifest) {
    kubectl(Path.of(user.write("manifest.yaml", manifest)), "create", "-f", "-").ok();
  }

  /** Creates a quota, and waits until it is in force. */
  protected void quota(String hard) {
    create(
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: quota}, spec: {hard: "
            + hard
            + "}}");
    Patiently.until(
        () ->
            assertThat(kubectl("get", "quota", "quota", "-o", "jsonpath={.status.used}").out())
                .isNotEmpty());
  }

  /**
   * Creates the Job that a dry run prints, with a change that no job file could ask for. Returns
   * the id.
   */
  protected String createChanged(String jobFile, String text, String replacement) {
    JsonNode planned =
        user.without("ACCESS_KEY", "SECRET_KEY")
            .taorun("submit", jobFile, "--dry-run", "-o", "json")
            .ok()
            .json()
            .get(0);
    assertThat(planned.toString()).contains(text);
    create(planned.toString().replace(text, replacement));
    return planned.at("/metadata/name").asText();
  }

  /** Makes a service account with this cluster role in the namespace, and returns its token. */
  protected String tokenWithRole(String role) {
    kubectl("create", "serviceaccount", role).ok();
    kubectl(
            "create",
            "rolebinding",
            role,
            "--clusterrole",
            role,
            "--serviceaccount",
            namespace + ":" + role)
        .ok();
    return kubectl("create", "token", role).ok().out().strip();
  }

  /**
   * A value of the administrator's kubeconfig: a key of its {@code cluster} or its {@code user}.
   */
  protected String admin(String section, String key) {
    try {
      return new YAMLMapper()
          .readTree(new File(cluster.environment().get("KUBECONFIG")))
          .path(section + "s")
          .path(0)
          .path(section)
          .path(key)
          .asText();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the keys of a kubeconfig's {@code cluster} entry for the real API server. */
  protected String realCluster() {
    return "server: '"
        + admin("cluster", "server")
        + "', certificate-authority-data: "
        + admin("cluster", "certificate-authority-data");
  }

  /** A gate in front of the real API server. It passes on a client's token, not a certificate. */
  protected ApiGate openGate() throws IOException, GeneralSecurityException {
    return new ApiGate(
        URI.create(admin("cluster", "server")),
        Base64.getDecoder().decode(admin("cluster", "certificate-authority-data")));
  }

  /** Gives every pod of the namespace a sidecar that never ends, until the result is closed. */
  protected SidecarInjector injectSidecars() throws IOException, GeneralSecurityException {
    assumeScriptCluster();
    return new SidecarInjector(this);
  }

  /** The user, with a kubeconfig that has these keys for its cluster and its user. */
  protected User withKubeconfig(String clusterKeys, String userKeys) {
    String config =
        """
        current-context: test
        contexts: [{name: test, context: {cluster: lab, user: lab}}]
        clusters: [{name: lab, cluster: {%s}}]
        users: [{name: lab, user: {%s}}]
        """;
    return user.with(
        "KUBECONFIG",
        user.write("kubeconfig-" + UUID.randomUUID(), config.formatted(clusterKeys, userKeys)));
  }

  /** Writes a job file for the small image, with no GPU unless the keys ask for some. */
  protected String job(String keys) {
    String defaults =
        (keys.contains("image:") ? "" : "image: " + base + "\n")
            + (keys.contains("gpu_count:") ? "" : "gpu_count: 0\n");
    return user.write("job-" + UUID.randomUUID() + ".yaml", defaults + keys);
  }

  /** The names of what the namespace holds, beyond what Kubernetes puts in every one. */
  protected List<String> objects() {
    return kubectl("get", "jobs,pods,services,secrets,configmaps", "-o", "name")
        .ok()
        .lines()
        .stream()
        .filter(name -> !name.endsWith("kube-root-ca.crt"))
        .toList();
  }

  /** The name of a rank's pod, once there is one. */
  protected String pod(String id, int rank) {
    Patiently.until(
        () ->
            assertThat(
                    user.taorun("replicas", id, "-o", "json")
                        .ok()
                        .json()
                        .path(rank)
                        .path("status")
                        .path("node")
                        .isTextual())
                .isTrue());
    return user.taorun("replicas", id, "-o", "json").ok().json().path(rank).path("name").asText();
  }

  /** Runs bash text in the job's own container of rank 0, once that has started. */
  protected void inContainer(String id, String script) {
    Patiently.until(
        () -> kubectl("exec", "job/" + id, "-c", "main", "--", "bash", "-ec", script).ok());
  }

  /** Evicts a rank's pod through the API, as a drain does. */
  protected void evict(String id, int rank) {
    evictPod(pod(id, rank));
  }

  protected void evictPod(String pod) {
    String eviction =
        "{\"apiVersion\":\"policy/v1\",\"kind\":\"Eviction\",\"metadata\":{\"name\":\""
            + pod
            + "\"}}";
    kubectl(
            Path.of(user.write("eviction.json", eviction)),
            "create",
            "--raw",
            "/api/v1/namespaces/" + namespace + "/pods/" + pod + "/eviction",
            "-f",
            "-")
        .ok();
  }

  /**
   * Skips the test unless the script's cluster is in use. Only that one has two nodes, and parts
   * that can be stopped.
   */
  protected void assumeScriptCluster() {
    assumeTrue(cluster instanceof ScriptCluster, "needs the two-node cluster");
  }
}
