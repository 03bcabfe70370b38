package dev.taorun.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.spi.Deadline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One benchmark's namespace and folder, and a shell that is set up for both. */
final class Lab implements AutoCloseable {
  static final String BASE_IMAGE = "images.test/base:1";

  private static final Duration PATIENCE = Duration.ofMinutes(30);

  private static final double GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

  private final String name;
  private final String namespace;
  private final Path folder;
  private final Map<String, String> environment = new HashMap<>(System.getenv());

  private int pauses;

  Lab(String name) throws IOException {
    this.name = name;
    this.namespace = "bench-" + UUID.randomUUID().toString().substring(0, 8);
    this.folder = Files.createDirectory(Path.of(namespace).toAbsolutePath());
    environment.put(
        "KUBECONFIG",
        Files.copy(Path.of(System.getenv("KUBECONFIG")), folder.resolve("kubeconfig")).toString());
    environment.put("NAMESPACE", namespace);
    environment.put(
        "TAORUN_RESULTS_ROOT", "s3://" + environment.get("S3_BUCKET_NAME") + "/" + namespace);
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
      CompletableFuture<Boolean> succeeded =
          process
              .onExit()
              .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
              .handle(
                  (ended, late) -> {
                    if (late != null) {
                      process.descendants().forEach(ProcessHandle::destroyForcibly);
                      process.destroyForcibly();
                    }
                    return late == null && ended.exitValue() == 0;
                  });
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (!succeeded.join()) {
        throw new IllegalStateException(script + " failed:\n" + output + Files.readString(errors));
      }
      Files.delete(errors);
      return output.strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  double seconds(String script) {
    long start = System.nanoTime();
    sh(script);
    return (System.nanoTime() - start) / 1e9;
  }

  /**
   * Pauses for a part of a second, and these parts spread evenly over the calls. The kubelet checks
   * its pods once a second, and the last job's end was seen at such a check. So every round would
   * otherwise meet the same phase of that beat, lucky or not.
   */
  void shiftPhase() {
    Deadline.sleep(Duration.ofMillis((long) (1000 * (++pauses * GOLDEN_RATIO % 1))));
  }

  /** Keeps Jobs from starting pods, which would take CPU time from the command being measured. */
  void forbidPods() {
    sh(
        "kubectl create quota no-pods --hard pods=0; until [ \"$(kubectl get quota no-pods -o jsonpath={.status.used})\" ]; do sleep 0.2; done");
  }

  /** Removes the S3 keys, so that our jobs get no Secret, like the hand-written Jobs. */
  void dropKeys() {
    environment.keySet().removeAll(Set.of("ACCESS_KEY", "SECRET_KEY"));
  }

  /**
   * Returns MinIO's count of all requests so far, from any client. MinIO updates it only every 10
   * s.
   */
  long storeRequests() {
    return sum(
        sh("sleep 11; curl -fsS \"$S3_ENDPOINT_URL/minio/v2/metrics/cluster\""),
        "minio_s3_requests_total\\{.*");
  }

  private static long sum(String metrics, String pattern) {
    return metrics
        .lines()
        .filter(line -> line.matches(pattern))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  void write(String file, String content) {
    try {
      Files.writeString(folder.resolve(file), content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns the API server's count of all reads of Jobs, pods, events and Secrets so far, from any
   * client.
   */
  long apiReads() {
    return sum(
        sh("kubectl get --raw /metrics"),
        "apiserver_request_total\\{.*resource=\"(jobs|pods|events|secrets)\".*verb=\"(GET|LIST|CONNECT)\".*");
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
  void report(String format, Object... values) {
    System.out.printf("%-10s %s%n", name, String.format(Locale.ROOT, format, values));
  }

  @Override
  public void close() {
    sh(
        "kubectl delete namespace $NAMESPACE --timeout 10m; \"$CLUSTER\" s3 rm \"s3://$S3_BUCKET_NAME/$NAMESPACE/*\" >/dev/null || :; rm -rf ./*/");
  }
}
