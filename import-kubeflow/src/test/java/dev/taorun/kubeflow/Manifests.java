package dev.taorun.kubeflow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.InvalidInputException;
import dev.taorun.Json;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Writes small manifests in YAML's flow style, and reads what became of them. */
final class Manifests {
  private Manifests() {}

  /** A plain Job. Each argument holds further keys of its part. */
  static String job(String spec, String pod, String container) {
    return "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: %s, %s}}"
        .formatted(template(pod, container), spec);
  }

  static String kubeflow(String kind, String spec, String... roles) {
    String specs = kind.replace("Job", "").toLowerCase(Locale.ROOT) + "ReplicaSpecs";
    return "{apiVersion: kubeflow.org/%s, kind: %s, metadata: {name: j}, spec: {%s: {%s}, %s}}"
        .formatted(
            kind.equals("MPIJob") ? "v2beta1" : "v1", kind, specs, String.join(", ", roles), spec);
  }

  static String role(String name, int replicas, String container) {
    return "%s: {replicas: %d, restartPolicy: Never, template: %s}"
        .formatted(name, replicas, template("", container));
  }

  private static String template(String pod, String container) {
    return "{spec: {containers: [{name: c, image: i, %s}], %s}}".formatted(container, pod);
  }

  static ImportedJob imported(String manifest) {
    return imported(manifest.getBytes(UTF_8), Optional.empty());
  }

  static ImportedJob imported(byte[] manifest, Optional<String> name) {
    return ImportedJob.read(new ByteArrayInputStream(manifest), "test", name);
  }

  /** The value under a dotted key of the job file, once it has been written and read again. */
  static Value at(String dottedKey, String manifest) {
    Value value = Json.parseYaml(imported(manifest).file().toYaml());
    for (String key : dottedKey.split("\\.", -1)) {
      value = ((Value.Mapping) value).get(key).orElse(Value.ofNull());
    }
    return value;
  }

  static Value yaml(String text) {
    return Json.parseYaml(text);
  }

  static List<String> notesOf(String manifest) {
    return imported(manifest).notes().stream().map(Problem::field).toList();
  }

  static void assertRefused(String manifest, String reason) {
    assertThatThrownBy(() -> imported(manifest))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("hunter2");
  }
}
