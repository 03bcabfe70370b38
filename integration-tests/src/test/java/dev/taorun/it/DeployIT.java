package dev.taorun.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Api;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.ProductImage;
import dev.taorun.it.harness.WithServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DeployIT extends WithServer {
  @Tag("slow")
  @Test
  void theServerRunsAsAPodWithItsOwnAccountAndRunsAJob() throws IOException {
    assumeScriptCluster();
    String home = namespace + "-server";
    Path history = Files.createTempDirectory("taorun-history");
    Files.setPosixFilePermissions(history, PosixFilePermissions.fromString("rwxrwxrwx"));
    Path file =
        Path.of(
            user.write(
                "deploy.yaml",
                manifestsFor(home)
                    + """
        ---
        {apiVersion: v1, kind: Secret, metadata: {name: taorun-secrets, namespace: %1$s}, stringData: {tokens.yaml: "[{user: ada, token: ada-token}]"}}
        ---
        {apiVersion: v1, kind: PersistentVolume, metadata: {name: %1$s}, spec: {capacity: {storage: 5Gi}, accessModes: [ReadWriteOnce],
          hostPath: {path: "%2$s"}, claimRef: {namespace: %1$s, name: taorun-history}}}
        """
                        .formatted(home, history)));
    try {
      cluster.kubectl(file, List.of("apply", "-f", "-")).ok();
      cluster
          .kubectl(
              file,
              List.of(
                  "-n", home, "rollout", "status", "deployment/taorun-server", "--timeout", "4m"))
          .ok();
      try (Child tunnel = tunnelTo(home)) {
        Patiently.until(() -> assertThat(tunnel.out()).contains("->"));
        Api ada =
            new Api(
                URI.create("http://" + tunnel.out().replaceFirst("(?s).*from (\\S+).*", "$1")),
                Map.of("Authorization", "Bearer ada-token"));

        String job =
            ada.with("Idempotency-Key", "a")
                .submit(
                    "image: "
                        + base
                        + "\nnum_nodes: 2\noutputs: [/results/]\ncommand: echo trained | tee /results/a\n"
                        + ownKeys());

        assertThat(ada.get(job + "/logs?follow=true").is(200).body()).contains("[rank 1] trained");
        assertThat(ada.get(job + "/results/results/a").is(200).body()).isEqualTo("trained\n");
        assertThat(
                Files.getAttribute(history.resolve("history/" + idOf(job) + ".json"), "unix:uid"))
            .isEqualTo(10001);
        assertThat(
                cluster
                    .kubectl(file, List.of("-n", home, "logs", "deployment/taorun-server"))
                    .ok()
                    .out())
            .contains("without TLS")
            .doesNotContain("may not");
      }
    } finally {
      cluster.kubectl(file, List.of("delete", "--wait=false", "-f", "-"));
      Child.run("rm", "-rf", history.toString());
    }
  }

  private Child tunnelTo(String home) {
    return new Child(
        user.shell(
            List.of(
                "env",
                "kubectl",
                "-n",
                home,
                "port-forward",
                "--address",
                "127.0.0.1",
                "service/taorun-server",
                ":80")));
  }

  /**
   * Returns the shipped manifests with this test's names, and with the settings that an operator
   * would add.
   */
  private String manifestsFor(String home) {
    return kubectl("kustomize", Product.INSTALLED.resolve("deploy").toString())
        .ok()
        .out()
        .replace("registry.example/taorun:0.1.0", ProductImage.name())
        .replace(
            "TAO_K8S_NAMESPACE: taorun-jobs",
            "TAO_K8S_NAMESPACE: taorun-jobs\n  "
                + Stream.of(
                        "S3_ENDPOINT_URL",
                        "S3_BUCKET_NAME",
                        "TAORUN_RUNNER_IMAGE",
                        "AWS_EC2_METADATA_DISABLED")
                    .map(name -> name + ": '" + user.environment().get(name) + "'")
                    .collect(joining("\n  ")))
        .replace("taorun-jobs", namespace)
        .replaceAll("(?m)((?:name|namespace): )taorun$", "$1" + home)
        .replace("taorun-server-", home + "-");
  }
}
