package dev.taorun.internal.bank;

import dev.taorun.internal.format.Values;
import dev.taorun.internal.spec.Action;
import dev.taorun.internal.spec.SpecTree;
import dev.taorun.model.Value;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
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
  /** By the bank's word for how an output is made, else by a word in its key. */
  private static final List<Map.Entry<String, String>> EXTENSIONS =
      List.of(
          Map.entry("onnx", ".onnx"),
          Map.entry("cache", ".bin"),
          Map.entry("engine", ".engine"),
          Map.entry("pth", ".pth"),
          Map.entry("json", ".json"));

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
    Map<String, String> resolvers =
        texts(entries(root, "spec_params").getOrDefault(name, Value.emptyMapping()));
    Map<String, String> arguments =
        texts(SpecTree.get(action, "args").orElse(Value.emptyMapping()));
    Map<String, String> outputs = new LinkedHashMap<>();
    entries(action, "outputs")
        .forEach(
            (key, output) ->
                outputs.put(
                    key,
                    text(output, "type").orElse("").equals("file")
                        ? extension(key, resolvers)
                        : ""));
    List<String> fromParent = keysResolvedBy(resolvers, "parent_model");
    String mode = text(action, "mode").orElse(arguments.isEmpty() ? "config" : "args");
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
        text(action, "container_image").or(() -> text(root, "container_image")),
        text(action, "command").orElseThrow().strip(),
        text(action, "config_format").orElse("yaml"),
        template,
        arguments,
        // Only in config mode do inputs name keys of the spec.
        entries(action, "inputs").entrySet().stream()
            .map(input -> input(input.getKey(), input.getValue(), mode.equals("config")))
            .toList(),
        outputs,
        fromParent.isEmpty() ? keysResolvedBy(resolvers, "resume_model") : fromParent,
        texts(SpecTree.get(root, "spec_shorthand_keys").orElse(Value.emptyMapping())),
        text(root, "gpu_spec_key"),
        text(root, "node_spec_key"),
        credentials());
  }

  private static Action.Input input(String key, Value input, boolean isInSpec) {
    boolean optional = SpecTree.get(input, "optional").map(Values::flag).orElse(false);
    return new Action.Input(
        key,
        isInSpec && !optional,
        text(input, "selective.annotation"),
        SpecTree.get(input, "selective.keys").map(Values::texts).orElse(List.of("video")));
  }

  /** Some skills list a set of templates per task, which the spec's own {@code task} then picks. */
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
    // A path is a bare name, or starts at the skill's folder, or at that of this file.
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

  private static String extension(String key, Map<String, String> resolvers) {
    String words = resolvers.getOrDefault(key, "") + " " + key.substring(key.lastIndexOf('.') + 1);
    return EXTENSIONS.stream()
        .filter(known -> words.contains(known.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(".out");
  }

  private static List<String> keysResolvedBy(Map<String, String> resolvers, String resolver) {
    return resolvers.keySet().stream().filter(key -> resolver.equals(resolvers.get(key))).toList();
  }

  private static Optional<String> text(Value parent, String key) {
    return SpecTree.get(parent, key).filter(Value.Scalar.class::isInstance).map(Values::text);
  }

  private static Map<String, Value> entries(Value parent, String key) {
    return SpecTree.get(parent, key).orElse(null) instanceof Value.Mapping mapping
        ? mapping.entries()
        : Map.of();
  }

  /** The entries that are single values. */
  private static Map<String, String> texts(Value value) {
    Map<String, String> texts = new LinkedHashMap<>();
    if (value instanceof Value.Mapping mapping) {
      mapping
          .entries()
          .forEach(
              (key, entry) -> {
                if (entry instanceof Value.Scalar scalar) {
                  texts.put(key, scalar.text());
                }
              });
    }
    return texts;
  }
}
