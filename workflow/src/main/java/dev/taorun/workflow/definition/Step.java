package dev.taorun.workflow.definition;

import static java.util.Objects.requireNonNullElse;

import dev.taorun.JobFile;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One step of a pipeline. A file with only a sweep has a single step, whose name is empty.
 *
 * @param job its keys, with those that all steps share
 * @param needs the steps that must be complete first
 * @param parent the one of those that its {@code parent} names
 */
public record Step(
    String name, JobFile job, Optional<Sweep> sweep, Set<String> needs, Optional<String> parent) {
  static final Pattern REFERENCE = Pattern.compile("step://([^/]*)(/.*)?", Pattern.DOTALL);

  /** The part of its members' ids that names it. */
  public static String slugOf(String name) {
    return name.toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /**
   * Fills in a trial's parameters, and what the step takes from other steps.
   *
   * @param folders gives the results folder of a step that this one needs
   */
  public JobFile jobWith(Value.Mapping parameters, Function<String, Location> folders) {
    JobFile filled = job;
    for (Map.Entry<String, Value> parameter : parameters.entries().entrySet()) {
      filled = filled.with(parameter.getKey(), parameter.getValue());
    }
    for (Map.Entry<String, Value> key : filled.keys().entries().entrySet()) {
      Value resolved = withFolders(key.getValue(), folders);
      filled = resolved.equals(key.getValue()) ? filled : filled.with(key.getKey(), resolved);
    }
    return filled;
  }

  static Value withFolders(Value value, Function<String, Location> folders) {
    if (value instanceof Value.Mapping map) {
      Map<String, Value> entries = new LinkedHashMap<>(map.entries());
      entries.replaceAll((key, entry) -> withFolders(entry, folders));
      return new Value.Mapping(entries);
    }
    if (value instanceof Value.Sequence list) {
      return new Value.Sequence(
          list.items().stream().map(item -> withFolders(item, folders)).toList());
    }
    Matcher reference = REFERENCE.matcher(Values.text(value));
    return reference.matches()
        ? Value.of(folders.apply(reference.group(1)) + requireNonNullElse(reference.group(2), "/"))
        : value;
  }
}
