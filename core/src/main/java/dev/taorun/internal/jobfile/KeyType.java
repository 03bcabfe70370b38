package dev.taorun.internal.jobfile;

import dev.taorun.internal.text.Fields;
import dev.taorun.model.Command;
import dev.taorun.model.Durations;
import dev.taorun.model.Output;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * One kind of value in a job file, with the way to read it and to write it.
 *
 * @param schema its JSON Schema, as the inside of a YAML map such as {@code type: string}
 * @param parser throws {@link IllegalArgumentException}, with the fix, for a wrong value
 */
public record KeyType<T>(String schema, Function<Value, T> parser, Function<T, Value> writer) {
  private static final String SCALAR = "{type: [string, number, boolean]}";

  static final KeyType<String> TEXT = new KeyType<>("type: string", Values::text, Value::of);
  static final KeyType<String> SIZE = TEXT.as("type: [string, integer]");
  static final KeyType<Integer> INTEGER =
      new KeyType<>("type: integer", Values::integer, Value::of);
  static final KeyType<Boolean> FLAG = new KeyType<>("type: boolean", Values::flag, Value::of);
  static final KeyType<Duration> DURATION = SIZE.mapped(Durations::parse, Durations::format);
  static final KeyType<Path> PATH = TEXT.mapped(Path::of, path -> path.toAbsolutePath().toString());
  static final KeyType<Value.Mapping> TREE =
      new KeyType<>("type: object", Values::mapping, tree -> tree);
  static final KeyType<List<String>> TEXTS =
      new KeyType<>(
          "type: [string, array], items: {type: string}", KeyType::oneOrMany, Value::ofTexts);

  /** The type of each entry of a map whose names the user chooses, such as {@code env_vars}. */
  static final KeyType<String> TEXT_ENTRY =
      TEXT.as("type: object, additionalProperties: " + SCALAR);

  static final KeyType<Value.Mapping> PLUGIN_BLOCK =
      new KeyType<>(
          "type: object, additionalProperties: false",
          block -> block.isNull() ? Value.emptyMapping() : Values.mapping(block),
          block -> block);

  /** The history stores commands in this form too, so later releases must go on reading it. */
  public static final KeyType<Command> COMMAND =
      new KeyType<>(
          "type: [string, array], items: " + SCALAR,
          value ->
              value instanceof Value.Sequence
                  ? new Command.Arguments(Values.texts(value))
                  : new Command.Script(Values.text(value)),
          command ->
              command instanceof Command.Script script
                  ? Value.of(script.text())
                  : Value.ofTexts(((Command.Arguments) command).values()));

  /** A list of paths, or a map from path to URI in which a URI may be left out. */
  static final KeyType<List<Output>> OUTPUTS =
      new KeyType<>(
          "type: [string, array, object], items: {type: string}, additionalProperties: {type: [string, 'null']}",
          KeyType::readOutputs,
          KeyType::writeOutputs);

  /** The same type with another schema. */
  KeyType<T> as(String otherSchema) {
    return new KeyType<>(otherSchema, parser, writer);
  }

  /** The same type with more in its schema, such as {@code minimum: 0}. */
  KeyType<T> with(String more) {
    return as(schema + ", " + more);
  }

  <U> KeyType<U> mapped(Function<T, U> parse, Function<U, T> format) {
    return new KeyType<>(schema, parser.andThen(parse), format.andThen(writer));
  }

  private static List<String> oneOrMany(Value value) {
    return value instanceof Value.Scalar one ? List.of(one.text()) : Values.texts(value);
  }

  private static List<Output> readOutputs(Value value) {
    if (value instanceof Value.Mapping map) {
      return map.entries().keySet().stream()
          .map(
              path ->
                  new Output(path, map.get(path).map(Values::text).filter(uri -> !uri.isEmpty())))
          .toList();
    }
    return oneOrMany(value).stream().map(path -> new Output(path, Optional.empty())).toList();
  }

  private static Value writeOutputs(List<Output> outputs) {
    Fields uris = Fields.create();
    outputs.forEach(output -> uris.put(output.path(), output.uri().orElse("")));
    return uris.toValue();
  }
}
