package dev.taorun.kubeflow;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A pod template, and the one container in it. */
record Pod(Field template, Field container) {
  static Pod of(Field template) {
    Field containers = template.get("spec").get("containers");
    if (containers.items().isEmpty()) {
      throw containers.fatal("is required");
    }
    if (containers.items().size() > 1) {
      throw containers.fatal(
          "a rank has one container. Move each sidecar to initContainers, with 'restartPolicy: Always'");
    }
    return new Pod(template, containers.items().get(0));
  }

  Field spec() {
    return template.get("spec");
  }

  Field metadata() {
    return template.get("metadata");
  }

  /** The items of {@code command}, and then those of {@code args}. */
  List<Field> words() {
    return Stream.of("command", "args")
        .flatMap(key -> container.get(key).items().stream())
        .toList();
  }

  List<Field> variables() {
    return container.get("env").items();
  }

  /** The number of the port from which an operator learns where the ranks meet. */
  Optional<Field> port(String name) {
    for (Field port : container.get("ports").items()) {
      if (port.get("name").peek().equals(name)) {
        port.get("name").settle();
        return Optional.of(port.get("containerPort"));
      }
    }
    return Optional.empty();
  }
}
