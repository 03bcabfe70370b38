package dev.taorun.internal.text;

import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Builds and reads the JSON objects in which taorun stores its own records. */
public final class Fields {
  private final Map<String, Value> entries = new LinkedHashMap<>();

  public static Fields create() {
    return new Fields();
  }

  /**
   * Wraps a mapping for reading. The getters throw {@link IllegalArgumentException} if a value has
   * the wrong shape.
   */
  public static Fields of(Value value) {
    Fields fields = new Fields();
    fields.entries.putAll(Values.mapping(value).entries());
    return fields;
  }

  public Fields put(String key, Value value) {
    entries.put(key, value);
    return this;
  }

  public Fields put(String key, String text) {
    return put(key, Value.of(text));
  }

  public Fields put(String key, long number) {
    return put(key, Value.of(number));
  }

  /** Puts the value's {@code toString()}, if there is a value. */
  public Fields putText(String key, Optional<?> value) {
    value.ifPresent(present -> put(key, present.toString()));
    return this;
  }

  /** Puts the map, unless it is empty. */
  public Fields putTexts(String key, Map<String, String> texts) {
    return texts.isEmpty() ? this : put(key, Value.ofTexts(texts));
  }

  public <T> Fields putList(String key, List<T> items, Function<T, Value> encoder) {
    return put(key, new Value.Sequence(items.stream().map(encoder).toList()));
  }

  public Value.Mapping toValue() {
    return new Value.Mapping(entries);
  }

  public Optional<Value> find(String key) {
    return Optional.ofNullable(entries.get(key)).filter(value -> !value.isNull());
  }

  public Value get(String key) {
    return find(key).orElseThrow(() -> missing(key));
  }

  public String text(String key) {
    return Values.text(get(key));
  }

  public int integer(String key) {
    return Values.integer(get(key));
  }

  public long number(String key) {
    return Values.number(get(key));
  }

  public Optional<String> findText(String key) {
    return find(key).map(Values::text);
  }

  public Instant instant(String key) {
    return findInstant(key).orElseThrow(() -> missing(key));
  }

  private static IllegalArgumentException missing(String key) {
    return new IllegalArgumentException("'" + key + "' is missing");
  }

  public Optional<Instant> findInstant(String key) {
    try {
      return findText(key).map(Instant::parse);
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException("'" + key + "' is not a time", e);
    }
  }

  /** Reads a map of texts. A missing key gives an empty map. */
  public Map<String, String> texts(String key) {
    Map<String, String> texts = new LinkedHashMap<>();
    Value.Mapping map = find(key).map(Values::mapping).orElse(Value.emptyMapping());
    map.entries().forEach((name, value) -> texts.put(name, Values.text(value)));
    return texts;
  }

  /** Reads a list. A missing key gives an empty list. */
  public <T> List<T> list(String key, Function<Value, T> decoder) {
    return find(key).map(Values::items).orElse(List.of()).stream().map(decoder).toList();
  }
}
