package dev.taorun.platform.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A job's image, which is either a file on the cluster or the name of one in a registry. */
record Image(String name, ContainerRuntime runtime) {
  private static final Pattern WITH_REGISTRY = Pattern.compile("([^/]*[.:][^/]*|localhost)/(.*)");
  private static final int MAX_STEM_LENGTH = 100;

  boolean isFile() {
    return name.startsWith("/");
  }

  /** The digest keeps apart the names that differ only in their punctuation. */
  String fileIn(String workDir) {
    String stem = name.replaceAll("[^\\w.-]", "_");
    return isFile()
        ? name
        : "%s/images/%s-%s.%s"
            .formatted(
                workDir,
                stem.substring(0, Math.min(stem.length(), MAX_STEM_LENGTH)),
                digest(),
                runtime == ContainerRuntime.PYXIS ? "sqsh" : "sif");
  }

  /** Slurm runs one job of a name at a time, if asked to. */
  String converterName() {
    return "taorun-image-" + digest();
  }

  /** Before version 4, Enroot finds the registry only by a {@code #} after it. */
  String source() {
    Matcher parts = WITH_REGISTRY.matcher(name.replaceFirst("^docker\\.io/", ""));
    return "docker://" + (runtime == ContainerRuntime.PYXIS ? parts.replaceFirst("$1#$2") : name);
  }

  /**
   * The variables with which the conversion logs in to the registry. Enroot's credentials file can
   * name {@code $NGC_KEY}.
   */
  Map<String, String> login(Map<String, String> variables) {
    Map<String, String> login = new HashMap<>();
    String key = variables.get("NGC_KEY");
    if (key != null && name.startsWith("nvcr.io/")) {
      login.putAll(
          Map.of(
              "NGC_KEY",
              key,
              "APPTAINER_DOCKER_USERNAME",
              "$oauthtoken",
              "APPTAINER_DOCKER_PASSWORD",
              key));
    }
    variables.forEach(
        (variable, value) -> {
          if (variable.matches("APPTAINER_DOCKER_(USERNAME|PASSWORD)")) {
            login.put(variable, value);
          }
        });
    return login;
  }

  private String digest() {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString().substring(0, 8);
  }
}
