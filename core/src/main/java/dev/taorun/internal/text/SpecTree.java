package dev.taorun.internal.text;

import dev.taorun.model.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads and changes a spec by keys such as {@code dataset.sources[1].image_dir}. */
public final class SpecTree {
  private static final Pattern INDEXED = Pattern.compile("(.+)\\[(\\d{1,4})]");
  private static final Pattern URI_FORM =
      Pattern.compile("[A-Za-z][A-Za-z0-9+._-]*://.+", Pattern.DOTALL);

  private SpecTree() {}

  public static boolean isUri(String text) {
    return URI_FORM.matcher(text).matches();
  }

  public static Optional<Value> get(Value spec, String key) {
    Optional<Value> value = Optional.of(spec);
    for (String step : steps(key)) {
      value = value.flatMap(parent -> child(parent, step));
    }
    return value.filter(found -> !found.isNull());
  }

  /** The value at the key, if it is a text. */
  public static Optional<String> text(Value spec, String key) {
    return get(spec, key).orElse(null) instanceof Value.Scalar scalar
            && scalar.type() == Value.Type.STRING
        ? Optional.of(scalar.text())
        : Optional.empty();
  }

  /** Whether the key is there, even if its value is null. */
  public static boolean has(Value spec, String key) {
    return texts(spec).containsKey(key) || get(spec, key).isPresent();
  }

  /** Sets the value at a key, and creates any missing parents. */
  public static Value.Mapping set(Value.Mapping spec, String key, Value value) {
    return (Value.Mapping) update(spec, steps(key), old -> value);
  }

  /** Maps are merged key by key, and anything else is replaced. A key may end in an index. */
  public static Value merge(Value base, Value overlay) {
    if (!(overlay instanceof Value.Mapping changes)) {
      return overlay;
    }
    Value merged = base instanceof Value.Mapping ? base : Value.emptyMapping();
    for (Map.Entry<String, Value> change : changes.entries().entrySet()) {
      merged = update(merged, splitIndex(change.getKey()), old -> merge(old, change.getValue()));
    }
    return merged;
  }

  /**
   * Returns a copy of the spec in which each scalar is replaced by the function's result for its
   * key and value.
   */
  public static Value mapScalars(
      Value value, String key, BiFunction<String, Value.Scalar, Value> change) {
    if (value instanceof Value.Mapping mapping) {
      Map<String, Value> entries = new LinkedHashMap<>();
      mapping
          .entries()
          .forEach(
              (name, child) ->
                  entries.put(
                      name, mapScalars(child, key.isEmpty() ? name : key + "." + name, change)));
      return new Value.Mapping(entries);
    }
    if (value instanceof Value.Sequence sequence) {
      return new Value.Sequence(
          IntStream.range(0, sequence.items().size())
              .mapToObj(
                  index -> mapScalars(sequence.items().get(index), key + "[" + index + "]", change))
              .toList());
    }
    return change.apply(key, (Value.Scalar) value);
  }

  /** Every scalar's text, by its key. */
  public static Map<String, String> texts(Value spec) {
    Map<String, String> texts = new LinkedHashMap<>();
    mapScalars(
        spec,
        "",
        (key, scalar) -> {
          texts.put(key, scalar.isNull() ? "" : scalar.text());
          return scalar;
        });
    return texts;
  }

  private static List<String> steps(String key) {
    return Stream.of(key.split("\\.")).flatMap(segment -> splitIndex(segment).stream()).toList();
  }

  /** Splits {@code sources[1]} into the two steps {@code sources} and {@code [1]}. */
  private static List<String> splitIndex(String segment) {
    Matcher indexed = INDEXED.matcher(segment);
    return indexed.matches()
        ? List.of(indexed.group(1), "[" + indexed.group(2) + "]")
        : List.of(segment);
  }

  private static OptionalInt indexOf(String step) {
    return step.matches("\\[\\d{1,4}]")
        ? OptionalInt.of(Integer.parseInt(step.substring(1, step.length() - 1)))
        : OptionalInt.empty();
  }

  private static Optional<Value> child(Value parent, String step) {
    OptionalInt index = indexOf(step);
    if (parent instanceof Value.Sequence list && index.isPresent()) {
      return list.items().stream().skip(index.getAsInt()).findFirst();
    }
    return parent instanceof Value.Mapping mapping ? mapping.get(step) : Optional.empty();
  }

  private static Value update(Value parent, List<String> steps, UnaryOperator<Value> change) {
    if (steps.isEmpty()) {
      return change.apply(parent);
    }
    String step = steps.get(0);
    Value changed =
        update(child(parent, step).orElse(Value.ofNull()), steps.subList(1, steps.size()), change);
    OptionalInt index = indexOf(step);
    if (index.isEmpty()) {
      return (parent instanceof Value.Mapping mapping ? mapping : Value.emptyMapping())
          .with(step, changed);
    }
    List<Value> items =
        new ArrayList<>(parent instanceof Value.Sequence list ? list.items() : List.of());
    items.addAll(
        Collections.nCopies(Math.max(0, index.getAsInt() + 1 - items.size()), Value.ofNull()));
    items.set(index.getAsInt(), changed);
    return new Value.Sequence(items);
  }
}
