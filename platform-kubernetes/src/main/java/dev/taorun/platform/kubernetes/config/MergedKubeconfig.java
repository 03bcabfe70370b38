package dev.taorun.platform.kubernetes.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Several kubeconfig files as kubectl merges them: the first to define a name wins. */
final class MergedKubeconfig {
  private final Map<String, Sourced<Kubeconfig.Context>> contexts = new LinkedHashMap<>();
  private final Map<String, Sourced<Kubeconfig.Cluster>> clusters = new HashMap<>();
  private final Map<String, Sourced<Kubeconfig.User>> users = new HashMap<>();
  private Optional<String> currentContext = Optional.empty();

  /** An entry, and the folder from which its relative paths start. */
  record Sourced<T>(T entry, Path folder) {
    /** Content that is given either inline, in base64, or as a file. */
    Optional<byte[]> content(@Nullable String inline, @Nullable String file) throws IOException {
      if (Kubeconfig.given(inline).isPresent()) {
        return Optional.of(Base64.getMimeDecoder().decode(inline));
      }
      Optional<String> path = Kubeconfig.given(file);
      return path.isPresent()
          ? Optional.of(Files.readAllBytes(folder.resolve(path.get())))
          : Optional.empty();
    }
  }

  /** Merges one more file. */
  void add(Path file) throws IOException {
    Kubeconfig config = Kubeconfig.read(file);
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    currentContext = currentContext.or(() -> Kubeconfig.given(config.currentContext()));
    merge(config.contexts(), Kubeconfig.Named::context, folder, contexts);
    merge(config.clusters(), Kubeconfig.Named::cluster, folder, clusters);
    merge(config.users(), Kubeconfig.Named::user, folder, users);
  }

  Optional<String> currentContext() {
    return currentContext;
  }

  Map<String, Sourced<Kubeconfig.Context>> contexts() {
    return contexts;
  }

  Optional<Sourced<Kubeconfig.Cluster>> cluster(Kubeconfig.Context context) {
    return Kubeconfig.given(context.cluster()).map(clusters::get);
  }

  Optional<Sourced<Kubeconfig.User>> user(Kubeconfig.Context context) {
    return Kubeconfig.given(context.user()).map(users::get);
  }

  private static <T> void merge(
      @Nullable List<Kubeconfig.Named> entries,
      Function<Kubeconfig.Named, @Nullable T> body,
      Path folder,
      Map<String, Sourced<T>> into) {
    for (Kubeconfig.Named named : Kubeconfig.orNone(entries)) {
      T entry = body.apply(named);
      if (entry != null) {
        into.putIfAbsent(requireNonNullElse(named.name(), ""), new Sourced<>(entry, folder));
      }
    }
  }
}
