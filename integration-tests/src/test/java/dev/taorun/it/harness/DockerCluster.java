package dev.taorun.it.harness;

import dev.taorun.it.harness.TestCluster.Image;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.Container;
import org.testcontainers.containers.MinIOContainer;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** A one-node k3s and MinIO in Docker. */
final class DockerCluster implements TestCluster {
  private static final String BUCKET = "tao";

  private final K3sContainer k3s =
      new K3sContainer(DockerImageName.parse("rancher/k3s:v1.34.1-k3s1"));
  private final MinIOContainer minio =
      new MinIOContainer("minio/minio:RELEASE.2025-04-22T22-12-26Z");
  private final Map<String, String> environment;

  DockerCluster() {
    k3s.start();
    minio.start();
    exec(
            minio,
            "mc alias set test http://localhost:9000 \"$1\" \"$2\" && mc mb test/" + BUCKET,
            List.of(minio.getUserName(), minio.getPassword()))
        .ok();
    String gpus = "{\"nvidia.com/gpu\":\"16\"}";
    String patch = "{\"status\":{\"capacity\":" + gpus + ",\"allocatable\":" + gpus + "}}";
    Patiently.until(
        () ->
            exec(
                    k3s,
                    "kubectl patch $(kubectl get node -o name) --subresource status --type merge -p \"$1\"",
                    List.of(patch))
                .ok());
    // Its address on Docker's bridge is the one that both this machine and the pods can reach.
    String address =
        minio
            .getContainerInfo()
            .getNetworkSettings()
            .getNetworks()
            .values()
            .iterator()
            .next()
            .getIpAddress();
    environment =
        Map.of(
            "KUBECONFIG",
            saveKubeconfig(),
            "ACCESS_KEY",
            minio.getUserName(),
            "SECRET_KEY",
            minio.getPassword(),
            "S3_BUCKET_NAME",
            BUCKET,
            "S3_ENDPOINT_URL",
            "http://" + address + ":9000",
            "TAO_K8S_SKIP_NODE_RUNTIME_CHECK",
            "1");
  }

  static boolean isPossible() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  @Override
  public Map<String, String> environment() {
    return environment;
  }

  @Override
  public String image(Image image) {
    return switch (image) {
      case BASE -> "debian:12-slim";
      case NONROOT -> "bitnami/kubectl:latest";
      case JRE -> "eclipse-temurin:17-jre";
      case TORCH -> "pytorch/pytorch:2.8.0-cuda12.6-cudnn9-runtime";
      case ACCELERATE -> "huggingface/accelerate:cpu-release-1.10.0";
      case TENSORFLOW -> "tensorflow/tensorflow:2.19.0";
      case OPENMPI4, OPENMPI5, MPICH, HOROVOD, DEEPSPEED ->
          Assumptions.abort("only the two-node cluster builds the image " + image);
    };
  }

  @Override
  public Run kubectl(Path input, List<String> arguments) {
    String inside = "/dev/null";
    if (Files.isRegularFile(input)) {
      inside = "/tmp/" + UUID.randomUUID();
      k3s.copyFileToContainer(MountableFile.forHostPath(input), inside);
    }
    return exec(k3s, "kubectl \"$@\" <" + inside, arguments);
  }

  @Override
  public void close() {
    minio.stop();
    k3s.stop();
  }

  private String saveKubeconfig() {
    try {
      return Files.writeString(
              Product.PROJECT.resolve("integration-tests/target/kubeconfig"),
              k3s.getKubeConfigYaml())
          .toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Run exec(Container<?> container, String script, List<String> arguments) {
    try {
      Container.ExecResult result =
          container.execInContainer(
              Stream.concat(Stream.of("sh", "-c", script, "sh"), arguments.stream())
                  .toArray(String[]::new));
      return new Run(result.getExitCode(), result.getStdout(), result.getStderr());
    } catch (IOException | InterruptedException e) {
      throw new AssertionError("could not run in the container: " + script, e);
    }
  }
}
