package dev.taorun.workflow.definition;

import static java.util.Objects.requireNonNull;

import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;

/** Reads a {@code sweep} block. Its result means nothing if it has reported a problem. */
final class SweepReader {
  static final String KEY = "sweep";

  private static final String PARAMETERS = "parameters";
  private static final int MAX_TRIALS = 5000;
  private static final int MAX_PARALLEL = 256;
  private static final int USUAL_PARALLEL = 4;
  private static final int MAX_PARAMETERS = 100;
  private static final int MAX_CHOICES = 1000;
  private static final int USUAL_FACTOR = 3;

  private final Block parent;
  private final Block sweep;

  SweepReader(Block parent) {
    this.parent = parent;
    this.sweep = parent.child(KEY);
  }

  Sweep read() {
    sweep.allowOnly("method", "trials", "parallel", "metric", "early_stop", "seed", PARAMETERS);
    List<Parameter> parameters = parameters();
    String usual = sweep.has("trials") ? "tpe" : "grid";
    Sweep.Method method =
        Sweep.Method.valueOf(
            sweep.word("method", "grid", "random", "tpe").orElse(usual).toUpperCase(Locale.ROOT));
    List<Parameter> listed =
        method == Sweep.Method.GRID ? parameters.stream().map(this::listed).toList() : parameters;
    return new Sweep(
        method,
        trials(method, listed),
        sweep.integer("parallel", 1, MAX_PARALLEL).orElse(USUAL_PARALLEL),
        objective(),
        halving(),
        sweep.read("seed", Values::number),
        listed);
  }

  private int trials(Sweep.Method method, List<Parameter> parameters) {
    Optional<Integer> asked = sweep.integer("trials", 1, MAX_TRIALS);
    if (method != Sweep.Method.GRID) {
      require("trials", "trials: 20");
      return asked.orElse(1);
    }
    double combinations =
        parameters.stream()
            .mapToDouble(parameter -> parameter.axis().choices())
            .reduce(1, (first, next) -> first * next);
    if (combinations > MAX_TRIALS && !sweep.has("trials")) {
      sweep.refuse(
          PARAMETERS,
          "have more than "
              + MAX_TRIALS
              + " combinations; use fewer values, or 'method: tpe' with 'trials'");
    }
    return (int) Math.min(combinations, asked.orElse(MAX_TRIALS));
  }

  private Sweep.Objective objective() {
    String example = "metric: {name: val_loss, goal: min}";
    require("metric", example);
    Block metric = sweep.child("metric");
    metric.allowOnly("name", "goal");
    if (!metric.keys().isEmpty() && !(metric.has("name") && metric.has("goal"))) {
      sweep.refuse("metric", "needs a name and a goal, as in '" + example + "'");
    }
    return new Sweep.Objective(
        metric.read("name", Values::text).orElse(""),
        metric.word("goal", "min", "max").equals(Optional.of("max")));
  }

  private Optional<Sweep.Halving> halving() {
    if (!sweep.has("early_stop")) {
      return Optional.empty();
    }
    Block stop = sweep.child("early_stop");
    stop.allowOnly("min_epochs", "factor");
    return Optional.of(
        new Sweep.Halving(
            stop.integer("min_epochs", 1, 1_000_000).orElse(1),
            stop.integer("factor", 2, 100).orElse(USUAL_FACTOR)));
  }

  private List<Parameter> parameters() {
    require(PARAMETERS, "parameters: {env_vars.BATCH: [16, 32]}");
    Block all = sweep.child(PARAMETERS);
    if (all.keys().size() > MAX_PARAMETERS) {
      sweep.refuse(PARAMETERS, "may have up to " + MAX_PARAMETERS + " keys");
      return List.of();
    }
    List<Parameter> parameters = new ArrayList<>();
    for (String key : all.keys()) {
      if (key.matches("(secrets|extends|sweep|steps|after)(\\..*)?")) {
        all.refuse(key, "cannot differ between trials");
      } else if (all.has(key)) {
        all.read(key, value -> parameter(key, value)).ifPresent(parameters::add);
      } else {
        all.refuse(key, "needs a list of values, or a range such as {uniform: [0, 1]}");
      }
    }
    return parameters;
  }

  private static Parameter parameter(String key, Value value) {
    if (value instanceof Value.Sequence list) {
      if (list.items().isEmpty() || list.items().size() > MAX_CHOICES) {
        throw new IllegalArgumentException("must have from 1 to " + MAX_CHOICES + " values");
      }
      return new Parameter.Choice(key, list.items());
    }
    for (Parameter.Scale scale : Parameter.Scale.values()) {
      String word = scale.name().toLowerCase(Locale.ROOT);
      if (value instanceof Value.Mapping map && map.entries().keySet().equals(Set.of(word))) {
        return range(key, scale, Values.items(requireNonNull(map.entries().get(word))));
      }
    }
    throw new IllegalArgumentException(
        "must be a list of values, or one of {uniform: [LOW, HIGH]}, {log_uniform: [LOW, HIGH]} and {int: [LOW, HIGH]}. Write a nested key with dots");
  }

  private static Parameter range(String key, Parameter.Scale scale, List<Value> bounds) {
    double[] ends =
        bounds.stream()
            .mapToDouble(
                bound -> scale == Parameter.Scale.INT ? Values.integer(bound) : number(bound))
            .toArray();
    if (ends.length != 2 || ends[0] >= ends[1]) {
      throw new IllegalArgumentException("needs two bounds, the lower one first");
    }
    if (scale == Parameter.Scale.LOG_UNIFORM && ends[0] <= 0) {
      throw new IllegalArgumentException(
          "needs bounds above 0 for log_uniform; use uniform for a range that holds 0");
    }
    return new Parameter.Range(key, scale, ends[0], ends[1]);
  }

  private static double number(Value bound) {
    String text = Values.text(bound);
    if (!text.matches("[-+]?(\\d{1,30}\\.?\\d{0,30}|\\.\\d{1,30})([eE][-+]?\\d{1,2})?")) {
      throw new IllegalArgumentException("its bound '" + text + "' is not a number");
    }
    return Double.parseDouble(text);
  }

  /** A grid can count through whole numbers, but not through fractions. */
  private Parameter listed(Parameter parameter) {
    if (!(parameter instanceof Parameter.Range range)) {
      return parameter;
    }
    if (range.scale() == Parameter.Scale.INT && range.high() - range.low() < MAX_CHOICES) {
      return new Parameter.Choice(
          range.key(),
          LongStream.rangeClosed((long) range.low(), (long) range.high())
              .<Value>mapToObj(Value::of)
              .toList());
    }
    sweep
        .child(PARAMETERS)
        .refuse(
            range.key(),
            "has too many values for a grid; list some, or set 'trials' and 'method: tpe'");
    return parameter;
  }

  private void require(String key, String example) {
    if (!sweep.has(key) || sweep.file().keys().get(key).equals(Optional.of(Value.emptyMapping()))) {
      parent.refuse(KEY, "needs '%s', as in '%s'".formatted(key, example));
    }
  }
}
