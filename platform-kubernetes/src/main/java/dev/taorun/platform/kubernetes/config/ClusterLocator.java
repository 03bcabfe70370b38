package dev.taorun.platform.kubernetes.config;

import static java.util.stream.Collectors.joining;

import dev.taorun.CredentialException;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.PlatformContext;
import dev.taorun.spi.PluginContext;
import dev.taorun.spi.Proxies;
import dev.taorun.spi.TlsIdentity;
import io.kubernetes.client.util.Config;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the cluster. It tries {@code KUBECONFIG}, then {@code ~/.kube/config}, then the pod's
 * service account.
 */
public final class ClusterLocator {
  private static final String DEFAULT_NAMESPACE = "default";

  private final PluginContext caller;
  private final Optional<String> wantedContext;
  private final Optional<String> wantedNamespace;
  private final List<String> tried = new ArrayList<>();

  private ClusterLocator(PlatformContext caller) {
    this.caller = caller;
    this.wantedContext = caller.target().context().or(() -> caller.variable("TAO_K8S_CONTEXT"));
    this.wantedNamespace =
        caller.target().namespace().or(() -> caller.variable("TAO_K8S_NAMESPACE"));
  }

  /** Reads files, but contacts nothing and never fails. */
  public static ClusterChoice choose(PlatformContext caller) {
    return new ClusterLocator(caller).choose();
  }

  private ClusterChoice choose() {
    MergedKubeconfig config = new MergedKubeconfig();
    List<Path> files = files();
    try {
      for (Path file : files) {
        config.add(file);
      }
    } catch (IOException e) {
      return noWayIn(IoErrors.describe(e));
    }
    String source = files.stream().map(Path::toString).collect(joining(", "));
    Optional<String> name = wantedContext.or(config::currentContext);
    String known =
        config.contexts().isEmpty() ? "none" : String.join(", ", config.contexts().keySet());
    if (name.isEmpty()) {
      if (!files.isEmpty()) {
        tried.add(
            source
                + ": no current context; choose one with --context or TAO_K8S_CONTEXT (known: "
                + known
                + ")");
      }
      return inCluster();
    }
    MergedKubeconfig.Sourced<Kubeconfig.Context> found = config.contexts().get(name.get());
    if (found == null) {
      // Do not fall back, because the job could then run on a different cluster from the one named.
      return noWayIn(
          "the context '" + name.get() + "': no kubeconfig defines it (known: " + known + ")");
    }
    Kubeconfig.Context context = found.entry();
    String described = source + ", context '" + name.get() + "'";
    String namespace =
        wantedNamespace.or(() -> Kubeconfig.given(context.namespace())).orElse(DEFAULT_NAMESPACE);
    return new ClusterChoice(
        name,
        namespace,
        orFail(described, () -> KubeconfigAccess.of(described, config, context, caller)));
  }

  private List<Path> files() {
    Optional<String> variable = caller.variable(Config.ENV_KUBECONFIG);
    List<Path> named;
    if (variable.isPresent()) {
      named =
          Pattern.compile(File.pathSeparator)
              .splitAsStream(variable.get())
              .filter(entry -> !entry.isEmpty())
              .map(Path::of)
              .toList();
    } else {
      tried.add("KUBECONFIG: not set");
      String home = caller.variable("HOME").orElse(System.getProperty("user.home"));
      named = List.of(Path.of(home, ".kube", "config"));
    }
    named.stream()
        .filter(file -> !Files.exists(file))
        .forEach(
            file ->
                tried.add((variable.isPresent() ? "KUBECONFIG: " : "") + file + ": no such file"));
    return named.stream().filter(Files::exists).toList();
  }

  private ClusterChoice inCluster() {
    String source = "the pod's service account";
    Optional<String> host = caller.variable(Config.ENV_SERVICE_HOST);
    if (host.isEmpty()) {
      return noWayIn(source + ": not in a pod (" + Config.ENV_SERVICE_HOST + " is not set)");
    }
    String url =
        "https://"
            + (host.get().contains(":") ? "[" + host.get() + "]" : host.get())
            + ":"
            + caller.variable(Config.ENV_SERVICE_PORT).orElse("443");
    AccessReader reader =
        () -> {
          List<X509Certificate> authorities =
              TlsIdentity.certificates(Files.readAllBytes(Path.of(Config.SERVICEACCOUNT_CA_PATH)));
          Endpoint endpoint =
              new Endpoint(
                  url,
                  authorities,
                  false,
                  Optional.empty(),
                  Proxies.choose(URI.create(url), Optional.empty(), caller.environment()));
          return new ClusterAccess(
              source,
              endpoint,
              Login.tokenFile(Path.of(Config.SERVICEACCOUNT_TOKEN_PATH), Optional.empty()),
              List.of());
        };
    return new ClusterChoice(
        Optional.empty(),
        wantedNamespace.orElseGet(ClusterLocator::podNamespace),
        orFail(source, reader));
  }

  private static String podNamespace() {
    try {
      return Files.readString(Path.of(Config.SERVICEACCOUNT_NAMESPACE_PATH)).strip();
    } catch (IOException e) {
      return DEFAULT_NAMESPACE;
    }
  }

  private interface AccessReader {
    ClusterAccess read() throws IOException;
  }

  private Supplier<ClusterAccess> orFail(String source, AccessReader reader) {
    return () -> {
      try {
        return reader.read();
      } catch (IOException e) {
        throw failure(source + ": " + IoErrors.describe(e));
      } catch (IllegalArgumentException e) {
        throw failure(source + ": an address or a *-data value is malformed");
      }
    };
  }

  private ClusterChoice noWayIn(String lastAttempt) {
    return new ClusterChoice(
        wantedContext,
        wantedNamespace.orElse(DEFAULT_NAMESPACE),
        () -> {
          throw failure(lastAttempt);
        });
  }

  private CredentialException failure(String lastAttempt) {
    return ClusterAccess.failure(
        Stream.concat(tried.stream(), Stream.of(lastAttempt)).toList(), null);
  }
}
