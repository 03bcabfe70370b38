package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Checks Kubernetes' rules for names locally, so that a dry run finds the same errors as the API
 * server would.
 */
public final class NamingRules {
  private static final String DNS_LABEL = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
  private static final String SUBDOMAIN = "[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?";
  private static final String LABEL_WORD = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
  private static final String LABEL_WORD_RULE =
      "up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";

  private NamingRules() {}

  public static List<Problem> check(JobSpec job) {
    List<Problem> problems = new ArrayList<>();
    String image = job.image().orElse("");
    if (!image.isBlank() && !image.matches("[!-~]+")) {
      problems.add(
          Problem.of(
              "image",
              "'" + image + "' is not an image name: it holds a space or a special character"));
    }
    job.namespace().ifPresent(namespace -> problems.addAll(checkNamespace(namespace)));
    if (job.imagePullSecret().filter(name -> !isObjectName(name)).isPresent()) {
      problems.add(
          Problem.of(
              "image_pull_secret", "must be the name of a Secret in the namespace, not a key"));
    }
    job.labels()
        .forEach((key, value) -> checkLabel("labels." + key, key, value).ifPresent(problems::add));
    job.labels().keySet().stream()
        .filter(Marks::isReserved)
        .map(
            key ->
                Problem.of("labels." + key, "is set by taorun or Kubernetes; choose another key"))
        .forEach(problems::add);
    job.nodeSelector()
        .forEach(
            (key, value) ->
                checkLabel("node_selector." + key, key, value).ifPresent(problems::add));
    return problems;
  }

  public static List<Problem> checkNamespace(String namespace) {
    return namespace.matches(DNS_LABEL)
        ? List.of()
        : List.of(
            Problem.of(
                "namespace",
                "'"
                    + namespace
                    + "' is not a namespace: use up to 63 lower-case letters, digits and dashes"));
  }

  static boolean isObjectName(String name) {
    return name.matches(SUBDOMAIN);
  }

  static boolean isLabelValue(String value) {
    return value.matches(LABEL_WORD);
  }

  /** Whether a device plugin could advertise a resource of this name. */
  static boolean isDeviceResource(String name) {
    return name.matches(SUBDOMAIN + "/" + LABEL_WORD);
  }

  public static Optional<Problem> checkLabel(String field, String key, String value) {
    if (!key.matches("(" + SUBDOMAIN + "/)?" + LABEL_WORD)) {
      return Optional.of(
          Problem.of(
              field, "a label's key has " + LABEL_WORD_RULE + ", after an optional 'domain/'"));
    }
    if (!value.isEmpty() && !isLabelValue(value)) {
      return Optional.of(
          Problem.of(
              field, "a label's value has " + LABEL_WORD_RULE + "; '" + value + "' does not"));
    }
    return Optional.empty();
  }
}
