package dev.taorun.internal.tao;

import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.Command;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.Bash;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Turns a job's action, parent and spec into an image, a command and a spec whose URIs are still
 * remote.
 */
public record ActionResolver(Settings settings, Parents parents) {
  public static final String CONFIG_PATH = "{config_path}";

  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([\\w.-]+)}");

  /**
   * A resolved job. It has an image and a command, and its outputs include those to which the spec
   * gives absolute paths.
   *
   * @param mainFiles for a key whose URI is a folder of a parent, the file in that folder that the
   *     key must point to
   * @param parentCheckpoint what a job without an action gets from its parent
   * @param remarks notices for the user about how the job was resolved
   */
  public record Resolved(
      JobSpec job,
      Action action,
      Optional<Value.Mapping> spec,
      Map<String, String> mainFiles,
      Optional<Location> parentCheckpoint,
      List<String> remarks) {
    public Resolved withLabel(String key, String value) {
      return new Resolved(
          job.toBuilder().label(key, value).build(),
          action,
          spec,
          mainFiles,
          parentCheckpoint,
          remarks);
    }
  }

  public Resolved resolve(JobSpec job) {
    JobSpec.Builder resolved = job.toBuilder();
    Action action =
        job.action()
            .map(name -> bankFor("action").action(name, settings.notices()))
            .orElseGet(() -> Action.plain(textOf(job)));
    job.image()
        .or(action::image)
        .map(image -> SkillBank.isImageKey(image) ? bankFor("image").image(image) : image)
        .ifPresent(resolved::image);
    if (job.command().isEmpty()) {
      resolved.command(action.command());
    }
    action.credentials().stream()
        .filter(name -> !job.secretEnv().contains(name))
        .forEach(resolved::secretEnv);

    SpecLayers layers = SpecLayers.of(job, action);
    List<String> remarks = new ArrayList<>();
    Optional<Value.Mapping> built = layers.build();
    Map<String, ParentResults.Model> models =
        job.parent()
            .filter(unused -> job.action().isPresent())
            .map(
                parent -> modelsOf(parent, action, built.isPresent(), layers.given(), remarks::add))
            .orElse(Map.of());
    Optional<Value.Mapping> spec = built.map(found -> withModels(found, models));
    if (spec.isPresent()) {
      SpecOutputs outputs = new SpecOutputs(action, spec.get());
      refuseIncomplete(layers, spec.get(), outputs.keys());
      remarks.addAll(remarksOn(outputs.routes()));
      outputs.atAbsolutePaths(job).forEach(resolved::output);
    }
    Map<String, String> mainFiles = new HashMap<>();
    models.forEach((key, model) -> model.mainFile().ifPresent(name -> mainFiles.put(key, name)));
    Optional<Location> checkpoint =
        job.parent()
            .filter(unused -> job.action().isEmpty())
            .map(parent -> parents.checkpointOf(parent, remarks::add));
    remarks.forEach(settings.notices());
    return new Resolved(resolved.build(), action, spec, mainFiles, checkpoint, remarks);
  }

  /** The action's flags, filled from the spec and quoted for bash. */
  public static String flags(Action action, Value spec) {
    return action.arguments().entrySet().stream()
        .flatMap(flag -> Stream.of("--" + flag.getKey(), fill(flag.getValue(), spec)))
        .map(word -> " " + Bash.quote(word))
        .collect(joining());
  }

  private SkillBank bankFor(String key) {
    return SkillBank.open(settings.environment(), key);
  }

  private static String fill(String template, Value spec) {
    return PLACEHOLDER
        .matcher(template)
        .replaceAll(
            name ->
                Matcher.quoteReplacement(
                    SpecTree.get(spec, name.group(1))
                        .map(value -> String.join(",", SpecTree.texts(value).values()))
                        .orElse("")));
  }

  /** Finds the parent's models, except for the keys that the user has already set. */
  private Map<String, ParentResults.Model> modelsOf(
      JobId parent, Action action, boolean hasSpec, Value given, Consumer<String> remarks) {
    if (action.fromParent().isEmpty() || !hasSpec) {
      throw new InvalidInputException(
          "parent",
          action.name() + " takes nothing from a parent; put the URI that it needs in the spec");
    }
    Map<String, ParentResults.Model> models = new LinkedHashMap<>();
    parents
        .modelsFor(parent, action.fromParent(), remarks)
        .forEach(
            (key, model) -> {
              if (isLeftOpen(given, key)) {
                models.put(key, model);
              } else {
                remarks.accept(
                    "Your spec sets %s, so the parent's %s is not used. Remove that key, or set it to null, to start from %s."
                        .formatted(key, model.source(), parent));
              }
            });
    return models;
  }

  /**
   * Whether the user has left the key for the parent to fill. {@code resume: false} counts as
   * unset, because such a key takes either a flag or a checkpoint.
   */
  private static boolean isLeftOpen(Value given, String key) {
    return Placeholders.isUnset(
        SpecTree.get(given, key).filter(value -> !value.equals(Value.of(false))));
  }

  private static Value.Mapping withModels(
      Value.Mapping spec, Map<String, ParentResults.Model> models) {
    Value.Mapping filled = spec;
    for (Map.Entry<String, ParentResults.Model> model : models.entrySet()) {
      filled = SpecTree.set(filled, model.getKey(), Value.of(model.getValue().source().toString()));
    }
    return filled;
  }

  private static List<String> remarksOn(List<SpecOutputs.Routed> routes) {
    return routes.stream()
        .filter(routed -> routed.route() instanceof Route.Unknown)
        .map(
            routed ->
                "Only the command can work out spec.%s, so it is stored only if it lies within the job's 'outputs'."
                    .formatted(routed.output().key()))
        .toList();
  }

  private static void refuseIncomplete(
      SpecLayers layers, Value.Mapping spec, Set<String> outputKeys) {
    Action action = layers.action();
    List<String> missing =
        new MissingValues(action, layers.template().orElse(Value.emptyMapping()), outputKeys)
            .in(spec);
    Stream<String> unfilledFlags =
        action.arguments().values().stream()
            .flatMap(template -> PLACEHOLDER.matcher(template).results())
            .map(name -> name.group(1))
            .filter(name -> SpecTree.get(spec, name).isEmpty() && !outputKeys.contains(name));
    List<Problem> problems =
        Stream.concat(missing.stream(), unfilledFlags)
            .distinct()
            .map(key -> Problem.of("spec." + key, "needs a value" + adviceFor(key, action, spec)))
            .toList();
    if (!problems.isEmpty()) {
      throw new InvalidInputException(problems);
    }
  }

  private static String adviceFor(String key, Action action, Value spec) {
    Optional<String> shown =
        SpecTree.text(spec, key).filter(Placeholders::isDescription).map(" in place of "::concat);
    return action.fromParent().containsKey(key)
        ? shown.orElse("") + "; give a URI, or name a 'parent'"
        : shown.orElse(", such as a URI");
  }

  public static String textOf(JobSpec job) {
    return job.command()
        .map(
            command ->
                command instanceof Command.Script script
                    ? script.text()
                    : String.join(" ", ((Command.Arguments) command).values()))
        .orElse("");
  }
}
