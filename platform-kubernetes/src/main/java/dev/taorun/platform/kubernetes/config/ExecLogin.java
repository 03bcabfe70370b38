package dev.taorun.platform.kubernetes.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import dev.taorun.SearchPath;
import dev.taorun.model.Durations;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.TlsIdentity;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import okhttp3.Credentials;
import org.jspecify.annotations.Nullable;

/**
 * Gets credentials from a kubeconfig's exec plugin, as used on EKS, GKE and AKS, and caches them
 * until they expire.
 */
final class ExecLogin implements Login {
  /** The limit leaves time for a login that opens a browser. */
  private static final Duration TIME_LIMIT = Duration.ofMinutes(2);

  private final Kubeconfig.Exec exec;
  private final Path folder;
  private final Kubeconfig.Cluster cluster;
  private final Map<String, String> environment;
  private @Nullable Credentials cached;
  private Instant expiry = Instant.MAX;

  record Request(@Nullable String apiVersion, String kind, Spec spec) {}

  record Spec(boolean interactive, Kubeconfig.@Nullable Cluster cluster) {}

  record Reply(@Nullable Status status) {}

  record Status(
      @Nullable String token,
      @Nullable String clientCertificateData,
      @Nullable String clientKeyData,
      @Nullable String expirationTimestamp) {}

  ExecLogin(
      Kubeconfig.Exec exec,
      Path folder,
      Kubeconfig.Cluster cluster,
      Map<String, String> environment) {
    this.exec = exec;
    this.folder = folder;
    this.cluster = cluster;
    this.environment = environment;
  }

  @Override
  public synchronized Credentials credentials() throws IOException {
    if (cached == null || !Instant.now().isBefore(expiry)) {
      cached = accept(run());
    }
    return cached;
  }

  @Override
  public synchronized boolean renew(Credentials rejected) {
    if (rejected.equals(cached)) {
      cached = null;
    }
    return true;
  }

  private Credentials accept(String output) throws IOException {
    Status status;
    try {
      Reply reply = new Gson().fromJson(output, Reply.class);
      status =
          requireNonNullElse(
              reply == null ? null : reply.status(), new Status(null, null, null, null));
      expiry =
          Kubeconfig.given(status.expirationTimestamp())
              .map(time -> OffsetDateTime.parse(time).toInstant())
              .orElse(Instant.MAX);
    } catch (JsonParseException | DateTimeParseException e) {
      // The cause is left out, because it would quote the output, which may contain credentials.
      throw failure("printed something other than an ExecCredential");
    }
    Optional<String> chain = Kubeconfig.given(status.clientCertificateData());
    Optional<TlsIdentity> certificate = Optional.empty();
    if (chain.isPresent()) {
      String key = requireNonNullElse(status.clientKeyData(), "");
      certificate =
          Optional.of(TlsIdentity.parse(chain.get().getBytes(UTF_8), key.getBytes(UTF_8)));
    }
    Optional<String> token = Kubeconfig.given(status.token());
    if (token.isEmpty() && certificate.isEmpty()) {
      throw failure("gave neither a token nor a certificate");
    }
    return new Credentials(Credentials.bearer(token), certificate);
  }

  private String run() throws IOException {
    List<String> command = new ArrayList<>(List.of(executable()));
    if (exec.args() != null) {
      // A null is an empty argument. Dropping it would shift the later ones.
      exec.args().forEach(argument -> command.add(requireNonNullElse(argument, "")));
    }
    // The plugin inherits standard error, because that is where it tells the user how to log in.
    ProcessBuilder plugin =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    plugin.environment().clear();
    plugin.environment().putAll(environment);
    for (Kubeconfig.Variable variable : Kubeconfig.orNone(exec.env())) {
      Kubeconfig.given(variable.name())
          .ifPresent(
              name -> plugin.environment().put(name, requireNonNullElse(variable.value(), "")));
    }
    Request request =
        new Request(
            exec.apiVersion(),
            "ExecCredential",
            new Spec(false, exec.provideClusterInfo() ? cluster : null));
    plugin.environment().put("KUBERNETES_EXEC_INFO", new Gson().toJson(request));

    Process process = plugin.start();
    process.getOutputStream().close();
    FutureTask<byte[]> output = new FutureTask<>(process.getInputStream()::readAllBytes);
    Parallel.daemon("taorun-exec-plugin", output);
    try {
      byte[] printed = output.get(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS);
      if (!process.waitFor(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS) || process.exitValue() != 0) {
        throw failure("failed; run it by hand to see why, and log in again");
      }
      return new String(printed, UTF_8);
    } catch (TimeoutException | ExecutionException e) {
      throw failure("gave no answer within " + Durations.format(TIME_LIMIT));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("was interrupted");
    } finally {
      process.destroyForcibly();
    }
  }

  /**
   * Finds the plugin. A relative path is resolved against the kubeconfig's folder, and a bare name
   * is looked up on the caller's PATH.
   */
  private String executable() throws IOException {
    String command = requireNonNullElse(exec.command(), "");
    SearchPath path =
        command.contains("/") ? new SearchPath(List.of(folder)) : SearchPath.of(environment);
    return path.find(command)
        .map(file -> file.toAbsolutePath().toString())
        .orElseThrow(
            () ->
                failure(
                    "is not installed. "
                        + requireNonNullElse(exec.installHint(), "Put it on the PATH.").strip()));
  }

  private IOException failure(String what) {
    return new IOException("the exec plugin '" + exec.command() + "' " + what);
  }
}
