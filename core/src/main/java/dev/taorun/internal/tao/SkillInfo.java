package dev.taorun.internal.tao;

import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One {@code skill_info.yaml}. Unknown keys are ignored.
 *
 * @param deploy whether it is a model's second file, whose actions repeat the first one's names
 */
record SkillInfo(Path file, Value root, boolean deploy) {
  List<Action> actions() {
    return entries(root, "actions").entrySet().stream()
        .filter(action -> text(action.getValue(), "command").isPresent())
        .map(action -> action(action.getKey(), action.getValue()))
        .toList();
  }

  private Action action(String name, Value action) {
    String model =
        text(root, "network_arch")
            .or(() -> text(root, "name"))
            .orElseThrow(() -> new IllegalArgumentException("it has no name"));
    String command = text(action, "command").orElseThrow().strip();
    Map<String, String> arguments = texts(entries(action, "args"));
    String mode = text(action, "mode").orElse(arguments.isEmpty() ? "config" : "args");
    // Only in config mode do inputs name keys of the spec.
    List<Action.Input> inputs =
        entries(action, "inputs").entrySet().stream()
            .map(input -> input(input.getKey(), input.getValue(), mode.equals("config")))
            .toList();
    Map<String, String> resolvers =
        entries(root, "spec_params").get(name) instanceof Value.Mapping own
            ? texts(own.entries())
            : Map.of();
    SpecParams params = new SpecParams(command, resolvers, savesFolders(), deliversTeacher());
    List<Action.Output> outputs = params.outputs(declaredOutputs(action, arguments));
    Function<Value, Optional<Value>> template =
        given ->
            switch (mode) {
              case "args" ->
                  SpecTree.get(action, "defaults").or(() -> Optional.of(Value.emptyMapping()));
              case "passthrough" -> Optional.empty();
              default -> Optional.of(template(name, given));
            };
    return new Action(
        model + (deploy ? "/deploy/" : "/") + name,
        skill(),
        text(action, "container_image").or(() -> text(root, "container_image")),
        command,
        text(action, "config_format").orElse("yaml"),
        template,
        arguments,
        inputs,
        outputs,
        params.fromParent(inputs, outputs),
        params.resume(),
        texts(entries(root, "spec_shorthand_keys")),
        text(root, "gpu_spec_key"),
        text(root, "node_spec_key"),
        credentials());
  }

  /** A skill is named after its folder, because each of its two files gives a different name. */
  private String skill() {
    return String.valueOf(file.resolveSibling("..").normalize().getFileName());
  }

  /**
   * Whether checkpoints are folders. A skill that passes its model on as a folder also saves its
   * training state as one.
   */
  private boolean savesFolders() {
    return SpecTree.get(root, "spec_params")
        .filter(params -> SpecTree.texts(params).containsValue(SpecParams.PARENT_FOLDER))
        .isPresent();
  }

  /**
   * Whether the teacher is the result. A self-distilling model saves both a student and a teacher,
   * and only its description says which one it is meant to produce.
   */
  private boolean deliversTeacher() {
    String description = text(root, "description").orElse("").toLowerCase(Locale.ROOT);
    return description.contains("teacher") && !description.contains("student");
  }

  private static Action.Input input(String key, Value input, boolean isInSpec) {
    return new Action.Input(
        key,
        isInSpec && !flag(input, "optional"),
        text(input, "selective.annotation"),
        SpecTree.get(input, "selective.keys").map(Values::texts).orElse(List.of("video")),
        text(input, "container_path").map(path -> requireAbsolute(key, path)),
        flag(input, "extract_to_parent"));
  }

  private static String requireAbsolute(String key, String path) {
    if (!path.matches("(/[\\w-][\\w.-]*)+/?")) {
      throw new IllegalArgumentException(
          "the container_path of " + key + " must be a plain absolute path, not '" + path + "'");
    }
    return path;
  }

  /**
   * Maps each declared output to whether it is a file. In args mode the bank declares an output as
   * {@code results-dir}, but refers to it as <code>{results_dir}</code>.
   */
  private static Map<String, Boolean> declaredOutputs(Value action, Map<String, String> arguments) {
    Map<String, Boolean> outputs = new LinkedHashMap<>();
    for (Map.Entry<String, Value> output : entries(action, "outputs").entrySet()) {
      String underscored = output.getKey().replace('-', '_');
      String key = arguments.containsValue("{" + underscored + "}") ? underscored : output.getKey();
      outputs.put(key, text(output.getValue(), "type").orElse("").equals("file"));
    }
    return outputs;
  }

  /**
   * Reads the action's spec template. Some skills list a set of templates for each task, and the
   * spec's {@code task} key chooses among them.
   */
  private Value template(String action, Value given) {
    Map<String, Value> listed = entries(root, "spec_templates");
    Stream<Value> perTask =
        Stream.concat(text(given, "task").map(listed::get).stream(), listed.values().stream());
    Stream<String> names =
        Stream.of(
                text(new Value.Mapping(listed), action).stream(),
                perTask.flatMap(templates -> text(templates, action).stream()),
                Stream.of("spec_template_" + (deploy ? "deploy_" : "") + action + ".yaml"))
            .flatMap(candidates -> candidates);
    // A template's path is a bare name, or is relative to the skill's folder or to this file's
    // folder.
    return names
        .flatMap(name -> Stream.of(file.resolveSibling(name), file.resolveSibling("../" + name)))
        .filter(Files::isRegularFile)
        .findFirst()
        .map(SkillBank::read)
        .orElse(Value.emptyMapping());
  }

  private List<String> credentials() {
    return SpecTree.get(root, "required_credentials").map(Values::items).orElse(List.of()).stream()
        .filter(
            item ->
                !text(item, "required").equals(Optional.of("false"))
                    && !text(item, "optional").equals(Optional.of("true")))
        .flatMap(
            item ->
                (item instanceof Value.Scalar name ? Optional.of(name.text()) : text(item, "name"))
                    .stream())
        .toList();
  }

  private static boolean flag(Value parent, String key) {
    return SpecTree.get(parent, key).map(Values::flag).orElse(false);
  }

  private static Optional<String> text(Value parent, String key) {
    return SpecTree.get(parent, key).filter(Value.Scalar.class::isInstance).map(Values::text);
  }

  private static Map<String, Value> entries(Value parent, String key) {
    return SpecTree.get(parent, key).orElse(null) instanceof Value.Mapping mapping
        ? mapping.entries()
        : Map.of();
  }

  /** Keeps only the entries that are scalars. */
  private static Map<String, String> texts(Map<String, Value> entries) {
    Map<String, String> texts = new LinkedHashMap<>();
    for (Map.Entry<String, Value> entry : entries.entrySet()) {
      if (entry.getValue() instanceof Value.Scalar scalar) {
        texts.put(entry.getKey(), scalar.text());
      }
    }
    return texts;
  }
}
