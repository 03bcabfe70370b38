package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A map inside an option. For an invalid value, its methods throw an {@link
 * IllegalArgumentException} that says how to fix it.
 */
record Block(Value.Mapping keys) {
  /** Reads a map, and refuses any key that is not one of the known ones. */
  static Block of(Value value, String... known) {
    Value.Mapping keys = mapping(value);
    for (String key : keys.entries().keySet()) {
      if (!List.of(known).contains(key)) {
        throw new IllegalArgumentException(
            "has the unknown key '" + key + "'; known: " + String.join(", ", known));
      }
    }
    return new Block(keys);
  }

  static Value.Mapping mapping(Value value) {
    if (value instanceof Value.Mapping mapping) {
      return mapping;
    }
    throw new IllegalArgumentException("needs a map such as {key: value}");
  }

  static <T> List<T> list(Value value, Function<Value, T> reader) {
    if (value instanceof Value.Sequence sequence) {
      return sequence.items().stream().map(reader).toList();
    }
    throw new IllegalArgumentException("must be a list");
  }

  static Map<String, String> texts(Value value) {
    Map<String, String> texts = new LinkedHashMap<>();
    mapping(value).entries().forEach((key, entry) -> texts.put(key, textOf(entry)));
    return texts;
  }

  static String objectName(Value value) {
    if (!NamingRules.isObjectName(textOf(value))) {
      throw new IllegalArgumentException(
          "must be a name of lower-case letters, digits, dashes and dots");
    }
    return textOf(value);
  }

  static String deviceResource(Value value) {
    if (!NamingRules.isDeviceResource(textOf(value))) {
      throw new IllegalArgumentException(
          "must be a resource's name with its domain, such as nvidia.com/mig-1g.10gb");
    }
    return textOf(value);
  }

  /** Reads a number up to the greatest user id. Those that OpenShift assigns have ten digits. */
  static long number(Value value, long least) {
    long number = textOf(value).matches("\\d{1,10}") ? Long.parseLong(textOf(value)) : -1;
    if (number < least || number > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "needs a whole number of "
              + least
              + " or more, up to "
              + Integer.MAX_VALUE
              + ", not '"
              + textOf(value)
              + "'");
    }
    return number;
  }

  Optional<String> text(String key) {
    return keys.get(key).map(Block::textOf);
  }

  String required(String key) {
    return text(key).orElseThrow(() -> new IllegalArgumentException("needs '" + key + "'"));
  }

  Optional<String> oneOf(String key, String... choices) {
    Optional<String> text = text(key);
    if (text.isPresent() && !List.of(choices).contains(text.get())) {
      throw new IllegalArgumentException(
          "'" + key + "' must be " + String.join(" or ", choices) + ", not '" + text.get() + "'");
    }
    return text;
  }

  private static String textOf(Value value) {
    if (value instanceof Value.Scalar scalar) {
      return scalar.text();
    }
    throw new IllegalArgumentException("has a list or a map where a single value belongs");
  }
}
