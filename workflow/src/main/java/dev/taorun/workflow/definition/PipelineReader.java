package dev.taorun.workflow.definition;

import static java.util.Objects.requireNonNull;

import dev.taorun.JobFile;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code steps}, and sorts them so that each comes after those that it needs. */
final class PipelineReader {
  private static final int MAX_STEPS = 100;
  private static final String AFTER = "after";
  private static final String PARENT = "parent";
  private static final List<String> TAO_KEYS = List.of("spec", "spec_file", "spec_format");

  /** A member's id adds a trial's number, or -r2 for a second run, so no name may end like that. */
  private static final Pattern NAME =
      Pattern.compile("(?=.{1,20}$)[A-Za-z][A-Za-z0-9]*([-_](?![rR]?\\d+($|[-_]))[A-Za-z0-9]+)*");

  private static final Pattern JOB_ID = Pattern.compile(".+-[a-z0-9&&[^aeiou]]{5,10}(-.+)?");

  private final Block top;
  private final Block all;

  PipelineReader(Block top) {
    this.top = top;
    this.all = top.child(Definition.STEPS);
  }

  List<Step> read() {
    if (top.has(SweepReader.KEY)) {
      top.refuse(
          SweepReader.KEY, "cannot stand beside 'steps'; move it into the step that it varies");
    }
    if (all.keys().isEmpty() || all.keys().size() > MAX_STEPS) {
      top.refuse(
          Definition.STEPS,
          "must have from 1 to " + MAX_STEPS + " steps, as in 'steps: {train: {command: ...}}'");
      return List.of();
    }
    Set<String> slugs = new HashSet<>();
    for (String name : all.keys()) {
      if (!NAME.matcher(name).matches()) {
        all.refuse(
            name,
            "a step's name has up to 20 letters, digits, '-' and '_'. It starts with a letter, and a number in it follows a word directly, as in stage2");
      } else if (!slugs.add(Step.slugOf(name))) {
        all.refuse(
            name, "differs from another step's name only in case, or in '-' and '_'; rename it");
      }
    }
    return sorted(all.keys().stream().map(this::step).toList());
  }

  private Step step(String name) {
    Block own = all.child(name);
    Stream.of("extends", Definition.STEPS)
        .filter(own::has)
        .forEach(key -> own.refuse(key, "works only at the top of the file"));
    JobFile shared = top.file().without(Definition.STEPS).without(SweepReader.KEY);
    if (!own.has("action") && !top.has("action")) {
      for (String key : TAO_KEYS) {
        shared = shared.without(key);
      }
    }
    JobFile job = own.file().without(AFTER).without(SweepReader.KEY).over(shared);
    Set<String> needs = new LinkedHashSet<>();
    own.read(
            AFTER,
            value -> value instanceof Value.Scalar one ? List.of(one.text()) : Values.texts(value))
        .ifPresent(names -> names.forEach(needed -> need(needed, own, AFTER, needs)));
    Optional<String> parent =
        own.read(PARENT, Values::text)
            .filter(text -> all.keys().contains(text) || !JOB_ID.matcher(text).matches());
    parent.ifPresent(needed -> need(needed, own, PARENT, needs));
    Block merged = new Block(job, own.path(), own.problems());
    job.keys()
        .entries()
        .forEach(
            (key, value) ->
                referencesIn(value).forEach(needed -> need(needed, merged, key, needs)));
    own.file()
        .keys()
        .get(SweepReader.KEY)
        .ifPresent(
            sweep ->
                referencesIn(sweep).forEach(needed -> need(needed, own, SweepReader.KEY, needs)));
    return new Step(
        name,
        parent.isPresent() ? job.without(PARENT) : job,
        own.has(SweepReader.KEY) ? Optional.of(new SweepReader(own).read()) : Optional.empty(),
        needs,
        parent);
  }

  private static Stream<String> referencesIn(Value value) {
    if (value instanceof Value.Scalar scalar) {
      Matcher reference = Step.REFERENCE.matcher(scalar.text());
      return reference.matches() ? Stream.of(reference.group(1)) : Stream.empty();
    }
    Collection<Value> children =
        value instanceof Value.Mapping map ? map.entries().values() : Values.items(value);
    return children.stream().flatMap(PipelineReader::referencesIn);
  }

  private void need(String needed, Block block, String key, Set<String> needs) {
    if (all.keys().contains(needed)) {
      needs.add(needed);
    } else {
      block.refuse(
          key,
          "there is no step '%s'; the steps are %s"
              .formatted(needed, String.join(", ", all.keys())));
    }
  }

  private List<Step> sorted(List<Step> steps) {
    Map<String, Step> left = new LinkedHashMap<>();
    steps.forEach(step -> left.put(step.name(), step));
    List<Step> sorted = new ArrayList<>();
    while (!left.isEmpty()) {
      Optional<Step> ready =
          left.values().stream()
              .filter(step -> Collections.disjoint(step.needs(), left.keySet()))
              .findFirst();
      if (ready.isEmpty()) {
        refuseCycle(left);
        break;
      }
      sorted.add(ready.get());
      left.remove(ready.get().name());
    }
    return sorted;
  }

  /** Each of these steps needs another of them, so following any needs must come round. */
  private void refuseCycle(Map<String, Step> stuck) {
    List<String> path = new ArrayList<>();
    String name = stuck.keySet().iterator().next();
    while (!path.contains(name)) {
      path.add(name);
      name =
          requireNonNull(stuck.get(name)).needs().stream()
              .filter(stuck::containsKey)
              .findFirst()
              .orElseThrow();
    }
    all.refuse(
        name,
        "would wait for itself: %s needs %s"
            .formatted(
                String.join(" needs ", path.subList(path.indexOf(name), path.size())), name));
  }
}
