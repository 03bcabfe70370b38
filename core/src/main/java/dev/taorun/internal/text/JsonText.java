package dev.taorun.internal.text;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.PrettyPrinter;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import dev.taorun.model.Value;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads and writes JSON. It uses Jackson's streaming API, because data binding would slow every
 * start of the command.
 */
public final class JsonText {
  private static final JsonFactory FACTORY = new JsonFactory();
  private static final JsonParser.Feature PYTHON_NUMBERS =
      JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS.mappedFeature();
  private static final Pattern JSON_NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");
  private static final Separators SEPARATORS =
      Separators.createDefaultInstance()
          .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
          .withObjectEmptySeparator("")
          .withArrayEmptySeparator("");

  /** It builds no paths. Jackson itself refuses nesting that is deep enough to harm. */
  private static final Watcher UNWATCHED = (parser, path, depth) -> "";

  /** Sees the start of each value, and returns the path that the value's children extend. */
  private interface Watcher {
    String visit(JsonParser parser, String path, int depth) throws IOException;
  }

  private JsonText() {}

  /**
   * Reads a file that a person wrote, within the limits of {@link Expansion}. Throws {@link
   * SyntaxException} unless the text is one JSON value.
   */
  public static Document read(String text) {
    Map<String, Integer> lines = new HashMap<>();
    Expansion expansion = new Expansion();
    Value root =
        parse(
            text,
            (parser, path, depth) -> {
              if (depth > Expansion.MAX_DEPTH) {
                throw SyntaxException.tooDeep(lineOf(parser));
              }
              expansion.count(
                  path.length(),
                  parser.currentToken().isScalarValue() ? parser.getText() : "",
                  lineOf(parser));
              lines.putIfAbsent(path, lineOf(parser));
              return path;
            });
    return new Document(root, lines);
  }

  /** As {@link #read}, for a stored record or a server's reply, which may be of any size. */
  public static Value parse(String text) {
    return parse(text, UNWATCHED);
  }

  private static Value parse(String text, Watcher watcher) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      Value root = parser.nextToken() == null ? Value.ofNull() : read(parser, "", 0, watcher);
      if (parser.nextToken() != null) {
        throw new SyntaxException(lineOf(parser), "more text follows the JSON value; remove it");
      }
      return root;
    } catch (JsonProcessingException e) {
      JsonLocation at = requireNonNullElse(e.getLocation(), JsonLocation.NA);
      throw new SyntaxException(
          Math.max(1, at.getLineNr()),
          "not valid JSON near column "
              + at.getColumnNr()
              + "; check the commas, quotes and brackets");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Reads JSON as Python writes it, which may hold a bare NaN or Infinity. It throws {@link
   * IllegalArgumentException} for anything else that is not JSON.
   */
  public static Value readPython(String text) {
    try (JsonParser parser = FACTORY.createParser(text).enable(PYTHON_NUMBERS)) {
      return parser.nextToken() == null ? Value.ofNull() : read(parser, "", 0, UNWATCHED);
    } catch (IOException e) {
      throw new IllegalArgumentException("not JSON", e);
    }
  }

  /**
   * Collects the strings that are stored under these keys, directly or in lists, at any depth. The
   * input may hold any number of JSON values.
   */
  public static Set<String> stringsUnder(InputStream input, Set<String> keys) throws IOException {
    Set<String> found = new HashSet<>();
    try (JsonParser parser = FACTORY.createParser(input).enable(PYTHON_NUMBERS)) {
      while (parser.nextToken() != null) {
        JsonStreamContext here = parser.getParsingContext();
        JsonStreamContext owner = here.inArray() ? here.getParent() : here;
        if (parser.currentToken() == JsonToken.VALUE_STRING
            && keys.contains(String.valueOf(owner.getCurrentName()))) {
          found.add(parser.getText());
        }
      }
    }
    return found;
  }

  private static Value read(JsonParser parser, String place, int depth, Watcher watcher)
      throws IOException {
    String path = watcher.visit(parser, place, depth);
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        Map<String, Value> entries = new LinkedHashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          String key = parser.currentName();
          String child = Document.childPath(path, key);
          if (entries.containsKey(key)) {
            throw SyntaxException.duplicateKey(lineOf(parser), child);
          }

          parser.nextToken();
          entries.put(key, read(parser, child, depth + 1, watcher));
        }
        yield new Value.Mapping(entries);
      }
      case START_ARRAY -> {
        List<Value> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(read(parser, path + "[]", depth + 1, watcher));
        }
        yield new Value.Sequence(items);
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          new Value.Scalar(parser.getText(), Value.Type.NUMBER);
      case VALUE_TRUE, VALUE_FALSE -> Value.of(parser.getBooleanValue());
      case VALUE_NULL -> Value.ofNull();
      default -> Value.of(parser.getText());
    };
  }

  private static int lineOf(JsonParser parser) {
    return parser.currentTokenLocation().getLineNr();
  }

  /** Writes indented JSON, with no newline at the end. */
  public static String write(Value value) {
    DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
    return write(
        value,
        new DefaultPrettyPrinter(SEPARATORS)
            .withObjectIndenter(indenter)
            .withArrayIndenter(indenter));
  }

  /** Writes JSON on one line, with no newline at the end. */
  public static String writeLine(Value value) {
    return write(value, new MinimalPrettyPrinter());
  }

  private static String write(Value value, PrettyPrinter layout) {
    StringWriter text = new StringWriter();
    try (JsonGenerator generator = FACTORY.createGenerator(text)) {
      generator.setPrettyPrinter(layout);
      write(value, generator);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(Value value, JsonGenerator generator) throws IOException {
    if (value instanceof Value.Mapping mapping) {
      generator.writeStartObject();
      for (Map.Entry<String, Value> entry : mapping.entries().entrySet()) {
        generator.writeFieldName(entry.getKey());
        write(entry.getValue(), generator);
      }
      generator.writeEndObject();
    } else if (value instanceof Value.Sequence sequence) {
      generator.writeStartArray();
      for (Value item : sequence.items()) {
        write(item, generator);
      }
      generator.writeEndArray();
    } else if (value instanceof Value.Scalar scalar) {
      writeScalar(scalar, generator);
    }
  }

  private static void writeScalar(Value.Scalar scalar, JsonGenerator generator) throws IOException {
    if (scalar.isNull()) {
      generator.writeNull();
    } else if (scalar.type() == Value.Type.BOOLEAN) {
      generator.writeBoolean(Boolean.parseBoolean(scalar.text()));
    } else if (scalar.type() == Value.Type.NUMBER && JSON_NUMBER.matcher(scalar.text()).matches()) {
      generator.writeNumber(scalar.text());
    } else {
      generator.writeString(scalar.text());
    }
  }
}
