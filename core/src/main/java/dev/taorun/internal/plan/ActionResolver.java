package dev.taorun.internal.plan;

import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.bank.SkillBank;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.spec.Action;
import dev.taorun.internal.spec.SpecLayers;
import dev.taorun.internal.spec.SpecTree;
import dev.taorun.model.Command;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Output;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.Bash;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Turns a job's action, parent and spec into an image, a command and a spec whose URIs are still
 * remote.
 */
record ActionResolver(Settings settings, Parents parents) {
  static final String CONFIG_PATH = "{config_path}";

  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([\\w.-]+)}");

  /**
   * The job has an image and a command by now, and the outputs that its spec gives absolute paths.
   */
  record Resolved(JobSpec job, Action action, Optional<Value.Mapping> spec) {}

  Resolved resolve(JobSpec job) {
    JobSpec.Builder resolved = job.toBuilder();
    Action action =
        job.action()
            .map(
                name ->
                    SkillBank.open(settings.environment(), "action")
                        .action(name, settings.notices()))
            .orElseGet(() -> Action.plain(textOf(job)));
    job.image()
        .or(action::image)
        .map(
            image ->
                SkillBank.isImageKey(image)
                    ? SkillBank.open(settings.environment(), "image").image(image)
                    : image)
        .ifPresent(resolved::image);
    if (job.command().isEmpty()) {
      resolved.command(action.command());
    }
    action.credentials().stream()
        .filter(name -> !job.secretEnv().contains(name))
        .forEach(resolved::secretEnv);

    SpecLayers layers = SpecLayers.of(job, action);
    Optional<Value.Mapping> spec =
        layers.build().map(built -> withParent(job, action, built, layers.given()));
    spec.ifPresent(
        built -> {
          refuseIncomplete(action, layers, built);
          absoluteOutputs(job, action, built).forEach(resolved::output);
        });
    return new Resolved(resolved.build(), action, spec);
  }

  /** The action's flags, filled from the spec and quoted for bash. */
  static String flags(Action action, Value spec) {
    return action.arguments().entrySet().stream()
        .map(
            flag ->
                " "
                    + Bash.quote("--" + flag.getKey())
                    + " "
                    + Bash.quote(fill(flag.getValue(), spec)))
        .collect(joining());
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

  private Value.Mapping withParent(JobSpec job, Action action, Value.Mapping spec, Value given) {
    if (job.parent().isEmpty()) {
      return spec;
    }
    if (action.fromParent().isEmpty()) {
      throw new InvalidInputException(
          "parent",
          action.name() + " takes nothing from a parent; put the URI that it needs in the spec");
    }
    Value.Mapping filled = spec;
    for (Map.Entry<String, String> model :
        parents.modelsFor(job.parent().get(), action.fromParent()).entrySet()) {
      if (SpecLayers.isUnset(SpecTree.get(given, model.getKey()))) {
        filled = SpecTree.set(filled, model.getKey(), Value.of(model.getValue()));
      }
    }
    return filled;
  }

  private static void refuseIncomplete(Action action, SpecLayers layers, Value.Mapping spec) {
    Stream<String> unfilledFlags =
        action.arguments().values().stream()
            .flatMap(template -> PLACEHOLDER.matcher(template).results())
            .map(name -> name.group(1))
            .filter(
                name -> SpecTree.get(spec, name).isEmpty() && !action.outputs().containsKey(name));
    List<Problem> problems =
        Stream.concat(layers.missing(spec).stream(), unfilledFlags)
            .distinct()
            .map(
                key ->
                    Problem.of(
                        "spec." + key,
                        "needs a value"
                            + (action.fromParent().contains(key)
                                ? "; give a URI, or name a 'parent'"
                                : ", such as a URI")))
            .toList();
    if (!problems.isEmpty()) {
      throw new InvalidInputException(problems);
    }
  }

  /** A declared output at an absolute path stays there, and is saved like any other output. */
  private static List<Output> absoluteOutputs(JobSpec job, Action action, Value spec) {
    List<Output> outputs = new ArrayList<>();
    action
        .outputs()
        .forEach(
            (key, extension) ->
                SpecTree.get(spec, key)
                    .map(value -> SpecTree.texts(value).getOrDefault("", ""))
                    .filter(path -> path.startsWith("/"))
                    .ifPresent(
                        path ->
                            outputs.add(
                                new Output(
                                    extension.isEmpty() ? path.replaceFirst("/*$", "/") : path,
                                    Optional.empty()))));
    List<String> given =
        job.outputs().stream().map(output -> output.path().replaceFirst("/*$", "/")).toList();
    return outputs.stream()
        .filter(output -> given.stream().noneMatch((output.path() + "/")::startsWith))
        .filter(
            output ->
                outputs.stream()
                    .noneMatch(
                        other ->
                            !other.equals(output)
                                && other.path().endsWith("/")
                                && output.path().startsWith(other.path())))
        .distinct()
        .toList();
  }

  static String textOf(JobSpec job) {
    return job.command()
        .map(
            command ->
                command instanceof Command.Script script
                    ? script.text()
                    : String.join(" ", ((Command.Arguments) command).values()))
        .orElse("");
  }
}
