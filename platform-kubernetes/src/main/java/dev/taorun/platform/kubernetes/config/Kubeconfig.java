package dev.taorun.platform.kubernetes.config;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.annotations.JsonAdapter;
import com.google.gson.annotations.SerializedName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The parts of a kubeconfig file that matter here. Other keys are ignored. */
record Kubeconfig(
    @SerializedName("current-context") @Nullable String currentContext,
    @Nullable List<Named> contexts,
    @Nullable List<Named> clusters,
    @Nullable List<Named> users) {

  private static final Pattern PATH_IN_ERROR = Pattern.compile("path \\$\\.(\\S+)");

  /** An entry of any of the three lists. */
  record Named(
      @Nullable String name,
      @Nullable Context context,
      @Nullable Cluster cluster,
      @Nullable User user) {}

  record Context(@Nullable String cluster, @Nullable String user, @Nullable String namespace) {}

  record Cluster(
      @Nullable String server,
      @SerializedName("certificate-authority") @Nullable String authorityFile,
      @SerializedName("certificate-authority-data") @JsonAdapter(Spellings.Data.class)
          @Nullable String authorityData,
      @SerializedName("insecure-skip-tls-verify")
          @JsonAdapter(value = Spellings.Flag.class, nullSafe = false)
          boolean insecure,
      @SerializedName("tls-server-name") @Nullable String tlsServerName,
      @SerializedName("proxy-url") @Nullable String proxyUrl) {}

  record User(
      @Nullable String token,
      @Nullable String tokenFile,
      @Nullable String username,
      @Nullable String password,
      @SerializedName("client-certificate") @Nullable String certificateFile,
      @SerializedName("client-certificate-data") @JsonAdapter(Spellings.Data.class)
          @Nullable String certificateData,
      @SerializedName("client-key") @Nullable String keyFile,
      @SerializedName("client-key-data") @JsonAdapter(Spellings.Data.class)
          @Nullable String keyData,
      @SerializedName("as") @Nullable String impersonatedUser,
      @SerializedName("as-uid") @Nullable String impersonatedUid,
      @SerializedName("as-user-extra")
          @Nullable Map<String, @Nullable List<String>> impersonatedExtra,
      @SerializedName("as-groups") @Nullable List<String> impersonatedGroups,
      @SerializedName("auth-provider") @Nullable AuthProvider authProvider,
      @Nullable Exec exec) {}

  record AuthProvider(@Nullable String name, @Nullable Map<String, String> config) {}

  record Exec(
      @Nullable String apiVersion,
      @Nullable String command,
      @Nullable List<@Nullable String> args,
      @Nullable List<Variable> env,
      @Nullable String installHint,
      @JsonAdapter(value = Spellings.Flag.class, nullSafe = false) boolean provideClusterInfo) {}

  record Variable(@Nullable String name, @Nullable String value) {}

  /** An error names the key and never its value, which may be a credential. */
  static Kubeconfig read(Path file) throws IOException {
    JsonElement document = KubeconfigYaml.read(file);
    try {
      return new Gson()
          .fromJson(document.isJsonNull() ? new JsonObject() : document, Kubeconfig.class);
    } catch (JsonParseException | NumberFormatException e) {
      Matcher key = PATH_IN_ERROR.matcher(String.valueOf(e.getMessage()));
      throw new IOException(
          file
              + " is not a kubeconfig file"
              + (key.find() ? ": " + key.group(1) + " has the wrong kind of value" : ""));
    }
  }

  /** Treats an empty string as absent, as kubectl does. */
  static Optional<String> given(@Nullable String text) {
    return Optional.ofNullable(text).filter(value -> !value.isEmpty());
  }

  static <T> List<T> orNone(@Nullable List<T> items) {
    return items == null ? List.of() : items.stream().filter(Objects::nonNull).toList();
  }
}
