package dev.taorun.platform.kubernetes.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.taorun.spi.PluginContext;
import dev.taorun.spi.Proxies;
import dev.taorun.spi.TlsIdentity;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import okhttp3.HttpUrl;

/** Turns one context of a kubeconfig into the address and the credentials of its cluster. */
final class KubeconfigAccess {
  private KubeconfigAccess() {}

  static ClusterAccess of(
      String source, MergedKubeconfig config, Kubeconfig.Context context, PluginContext caller)
      throws IOException {
    MergedKubeconfig.Sourced<Kubeconfig.Cluster> cluster =
        config
            .cluster(context)
            .orElseThrow(
                () -> new IOException("its cluster '" + context.cluster() + "' is not defined"));
    Optional<MergedKubeconfig.Sourced<Kubeconfig.User>> user = config.user(context);
    Optional<Login> login =
        user.isPresent() ? login(user.get(), cluster.entry(), caller) : Optional.empty();
    // For kubectl, a server without a scheme is plain HTTP. A login is never sent that way unasked.
    Endpoint endpoint = endpoint(cluster, login.isPresent() ? "https://" : "http://", caller);
    // Plain HTTP needs no login, because it is used for `kubectl proxy`, which adds its own.
    if (login.isEmpty() && endpoint.url().startsWith("https:")) {
      throw new IOException(
          "its user '"
              + requireNonNullElse(context.user(), "")
              + "' has no token, certificate or exec plugin");
    }
    return new ClusterAccess(
        source,
        endpoint,
        login.orElse(() -> new Login.Credentials(Optional.empty(), Optional.empty())),
        user.isPresent() ? impersonation(user.get().entry()) : List.of());
  }

  private static Endpoint endpoint(
      MergedKubeconfig.Sourced<Kubeconfig.Cluster> sourced,
      String defaultScheme,
      PluginContext caller)
      throws IOException {
    Kubeconfig.Cluster cluster = sourced.entry();
    String server =
        Kubeconfig.given(cluster.server())
            .orElseThrow(() -> new IOException("its cluster has no server"));
    HttpUrl url = HttpUrl.parse(server.contains("://") ? server : defaultScheme + server);
    if (url == null) {
      throw new IOException("its cluster's server is not an http or https URL");
    }
    Optional<byte[]> authorities =
        sourced.content(cluster.authorityData(), cluster.authorityFile());
    return new Endpoint(
        url.newBuilder().username("").password("").toString().replaceFirst("/+$", ""),
        authorities.isPresent() ? TlsIdentity.certificates(authorities.get()) : List.of(),
        cluster.insecure(),
        Kubeconfig.given(cluster.tlsServerName()),
        Proxies.choose(url.uri(), Kubeconfig.given(cluster.proxyUrl()), caller.environment()));
  }

  private static Optional<Login> login(
      MergedKubeconfig.Sourced<Kubeconfig.User> sourced,
      Kubeconfig.Cluster cluster,
      PluginContext caller)
      throws IOException {
    Kubeconfig.User user = sourced.entry();
    Optional<TlsIdentity> certificate = certificate(sourced);
    // A token beside a token file is the fallback for when the file cannot be read.
    Optional<Path> tokenFile =
        Kubeconfig.given(user.tokenFile())
            .map(sourced.folder()::resolve)
            .filter(file -> Files.isReadable(file) || Kubeconfig.given(user.token()).isEmpty());
    if (tokenFile.isPresent()) {
      return Optional.of(Login.tokenFile(tokenFile.get(), certificate));
    }
    Optional<String> authorization =
        Login.Credentials.bearer(Kubeconfig.given(user.token()).or(() -> idToken(user)))
            .or(
                () ->
                    Kubeconfig.given(user.username())
                        .map(
                            name ->
                                okhttp3.Credentials.basic(
                                    name, requireNonNullElse(user.password(), ""), UTF_8)));
    if (authorization.isPresent() || certificate.isPresent()) {
      Login.Credentials fixed = new Login.Credentials(authorization, certificate);
      return Optional.of(() -> fixed);
    }
    return Optional.ofNullable(user.exec())
        .map(exec -> new ExecLogin(exec, sourced.folder(), cluster, caller.environment()));
  }

  private static Optional<TlsIdentity> certificate(
      MergedKubeconfig.Sourced<Kubeconfig.User> sourced) throws IOException {
    Kubeconfig.User user = sourced.entry();
    Optional<byte[]> chain = sourced.content(user.certificateData(), user.certificateFile());
    if (chain.isEmpty()) {
      return Optional.empty();
    }
    byte[] key =
        sourced
            .content(user.keyData(), user.keyFile())
            .orElseThrow(() -> new IOException("its user has a certificate and no key"));
    return Optional.of(TlsIdentity.parse(chain.get(), key));
  }

  /** The token that kubectl's {@code oidc} provider last stored. Only kubectl can refresh it. */
  private static Optional<String> idToken(Kubeconfig.User user) {
    return Optional.ofNullable(user.authProvider())
        .map(Kubeconfig.AuthProvider::config)
        .map(config -> config.get("id-token"));
  }

  private static List<Map.Entry<String, String>> impersonation(Kubeconfig.User user)
      throws IOException {
    List<Map.Entry<String, String>> headers = new ArrayList<>();
    Kubeconfig.given(user.impersonatedUid())
        .ifPresent(uid -> headers.add(Map.entry("Impersonate-Uid", uid)));
    Kubeconfig.orNone(user.impersonatedGroups())
        .forEach(group -> headers.add(Map.entry("Impersonate-Group", group)));
    if (user.impersonatedExtra() != null) {
      user.impersonatedExtra()
          .forEach(
              (key, values) -> {
                String name =
                    "Impersonate-Extra-" + URLEncoder.encode(key, UTF_8).replace("+", "%20");
                Kubeconfig.orNone(values).forEach(value -> headers.add(Map.entry(name, value)));
              });
    }
    Optional<String> actingAs = Kubeconfig.given(user.impersonatedUser());
    if (actingAs.isEmpty() && !headers.isEmpty()) {
      throw new IOException("its user has as-uid, as-groups or as-user-extra alone; add 'as'");
    }
    actingAs.ifPresent(name -> headers.add(Map.entry("Impersonate-User", name)));
    return headers;
  }
}
