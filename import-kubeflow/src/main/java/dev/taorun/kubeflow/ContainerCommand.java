package dev.taorun.kubeflow;

import static java.util.stream.Collectors.joining;

import dev.taorun.model.Value;
import java.util.List;
import java.util.stream.Stream;

/**
 * A container's {@code command} and {@code args}, with the lines of bash that must precede them.
 */
record ContainerCommand(List<String> exports, List<Template> words) {
  static ContainerCommand of(Pod pod, Environment environment) {
    Field command = pod.container().get("command");
    if (!command.isPresent()) {
      command.refuse(
          "is missing, so the pod runs its image's ENTRYPOINT or CMD, which taorun does not. Add it as 'command'; "
              + "'docker inspect -f {{.Config.Entrypoint}}{{.Config.Cmd}} IMAGE' shows it");
    }
    return new ContainerCommand(
        environment.exports(), pod.words().stream().map(environment::word).toList());
  }

  ContainerCommand replace(String text, String variable) {
    return new ContainerCommand(
        exports, words.stream().map(word -> word.replace(text, variable)).toList());
  }

  /** A list of arguments where that is enough, and otherwise a script. */
  Value toValue() {
    List<String> constants = words.stream().flatMap(word -> word.constant().stream()).toList();
    if (exports.isEmpty() && constants.size() == words.size()) {
      return Value.ofTexts(constants);
    }
    String exec = words.stream().map(Template::forBash).collect(joining(" ", "exec ", ""));
    return Value.of(Stream.concat(exports.stream(), Stream.of(exec)).collect(joining("\n")));
  }
}
