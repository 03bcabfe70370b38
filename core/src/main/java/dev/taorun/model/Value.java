package dev.taorun.model;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A YAML or JSON value, for the parts of a job whose shape only a plugin knows. */
public sealed interface Value {

  /** The type that JSON and YAML 1.2 give a scalar, based on how it is written. */
  enum Type {
    STRING,
    NUMBER,
    BOOLEAN,
    NULL
  }

  /** A single value. Its text is kept exactly as typed, even for {@code 1.10} or {@code 0755}. */
  record Scalar(String text, Type type) implements Value {}

  /** A list of values. */
  record Sequence(List<Value> items) implements Value {
    public Sequence {
      items = List.copyOf(items);
    }
  }

  /** Named values, in the order given. */
  record Mapping(Map<String, Value> entries) implements Value {
    public Mapping {
      entries = Collections.unmodifiableMap(new LinkedHashMap<>(entries));
    }

    /** The value under the key; empty if it is absent or null. */
    public Optional<Value> get(String key) {
      return Optional.ofNullable(entries.get(key)).filter(value -> !value.isNull());
    }

    /** A copy with the key set. */
    public Mapping with(String key, Value value) {
      Map<String, Value> changed = new LinkedHashMap<>(entries);
      changed.put(key, value);
      return new Mapping(changed);
    }
  }

  static Scalar ofNull() {
    return new Scalar("", Type.NULL);
  }

  static Scalar of(String text) {
    return new Scalar(text, Type.STRING);
  }

  static Scalar of(long number) {
    return new Scalar(Long.toString(number), Type.NUMBER);
  }

  static Scalar of(boolean flag) {
    return new Scalar(Boolean.toString(flag), Type.BOOLEAN);
  }

  static Sequence ofTexts(Collection<String> texts) {
    return new Sequence(texts.stream().<Value>map(Value::of).toList());
  }

  static Mapping ofTexts(Map<String, String> texts) {
    Map<String, Value> entries = new LinkedHashMap<>();
    texts.forEach((key, text) -> entries.put(key, of(text)));
    return new Mapping(entries);
  }

  static Mapping emptyMapping() {
    return new Mapping(Map.of());
  }

  default boolean isNull() {
    return this instanceof Scalar scalar && scalar.type() == Type.NULL;
  }
}
