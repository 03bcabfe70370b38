package dev.taorun.internal.text;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads and changes a spec by keys such as {@code dataset.sources[1].image_dir}. */
public final class SpecTree {
  private static final Pattern INDEXED = Pattern.compile("(.+)\\[(\\d{1,4})]");
  private static final Pattern URI_FORM =
      Pattern.compile("[A-Za-z][A-Za-z0-9+._-]*://.+", Pattern.DOTALL);

  private static final Pattern DOT = Pattern.compile("\\.");

  private SpecTree() {}

  public static boolean isUri(String text) {
    return URI_FORM.matcher(text).matches();
  }

  public static Optional<Value> get(Value spec, String key) {
    Optional<Value> value = Optional.of(spec);
    for (String part : DOT.splitAsStream(key).toList()) {
      value = value.flatMap(Step.of(part)::in);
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
    return new SpecMerge("spec", spec).set(key, value).result();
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

  /** Splits a key at its dots, and refuses one that has too many parts. */
  public static List<String> partsOf(String field, String dottedKey) {
    List<String> parts = List.of(dottedKey.split("\\.", Expansion.MAX_DEPTH + 1));
    if (parts.size() > Expansion.MAX_DEPTH) {
      throw new InvalidInputException(
          field, "a key has more than " + Expansion.MAX_DEPTH + " dotted parts");
    }
    return parts;
  }

  /** One part of a key: a name, and perhaps an index into the list of that name. */
  record Step(String name, OptionalInt index) {
    static Step of(String part) {
      Matcher indexed = INDEXED.matcher(part);
      return indexed.matches()
          ? new Step(indexed.group(1), OptionalInt.of(Integer.parseInt(indexed.group(2))))
          : new Step(part, OptionalInt.empty());
    }

    Optional<Value> in(Value parent) {
      Optional<Value> named =
          parent instanceof Value.Mapping map ? map.get(name) : Optional.empty();
      if (index.isEmpty()) {
        return named;
      }
      return named.orElse(null) instanceof Value.Sequence list
              && index.getAsInt() < list.items().size()
          ? Optional.of(list.items().get(index.getAsInt()))
          : Optional.empty();
    }
  }
}
