package dev.taorun.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** One benchmark's namespace and folder, and a shell that is set up for both. */
final class Lab implements AutoCloseable {
  static final String BASE_IMAGE = "images.test/base:1";

  private final String name;
  private final String namespace;
  private final Path folder;
  private final Map<String, String> environment = new HashMap<>(System.getenv());

  Lab(String name) throws IOException {
    this.name = name;
    this.namespace = "bench-" + UUID.randomUUID().toString().substring(0, 8);
    this.folder = Files.createDirectory(Path.of(namespace).toAbsolutePath());
    environment.put(
        "KUBECONFIG",
        Files.copy(Path.of(System.getenv("KUBECONFIG")), folder.resolve("kubeconfig")).toString());
    environment.put("NAMESPACE", namespace);
    environment.put("TAORUN_HOME", folder.resolve("home").toString());
    sh(
        "kubectl create namespace $NAMESPACE && kubectl config set-context --current --namespace $NAMESPACE");
    sh("until kubectl get serviceaccount default; do sleep 0.2; done");
  }

  Map<String, String> environment() {
    return environment;
  }

  Path folder() {
    return folder;
  }

  ProcessBuilder shell(String script) {
    ProcessBuilder bash =
        new ProcessBuilder("bash", "-o", "pipefail", "-ec", script).directory(folder.toFile());
    bash.environment().clear();
    bash.environment().putAll(environment);
    return bash;
  }

  /** Returns the script's output. A failure ends the run, since its time would mean nothing. */
  String sh(String script) {
    try {
      Path errors = Files.createTempFile(folder, "stderr", ".txt");
      Process process = shell(script).redirectError(errors.toFile()).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(script + " failed:\n" + output + Files.readString(errors));
      }
      Files.delete(errors);
      return output.strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void write(String file, String content) {
    try {
      Files.writeString(folder.resolve(file), content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The API server's own count of the reads of Jobs, pods, events and Secrets so far, by anyone.
   */
  long apiReads() {
    return sh("kubectl get --raw /metrics")
        .lines()
        .filter(
            line ->
                line.matches(
                    "apiserver_request_total\\{.*resource=\"(jobs|pods|events|secrets)\".*verb=\"(GET|LIST|CONNECT)\".*"))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  void report(String finding) {
    System.out.printf("%-10s %s%n", name, finding);
  }

  @Override
  public void close() {
    sh(
        "kubectl delete namespace $NAMESPACE --timeout 10m; \"$CLUSTER\" s3 rm \"s3://$S3_BUCKET_NAME/$NAMESPACE/*\" >/dev/null || :; rm -rf ./*/");
  }
}
