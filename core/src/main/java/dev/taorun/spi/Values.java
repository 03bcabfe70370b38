package dev.taorun.spi;

import dev.taorun.model.Durations;
import dev.taorun.model.Value;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * Reads typed values out of a {@link Value}. Each method throws {@link IllegalArgumentException}
 * with a message for the user. Quotes make no difference: {@code "4"} is a number too. A plugin can
 * build the parser of an {@link Option} from these.
 *
 * @since 0.2.0
 */
public final class Values {
  private Values() {}

  public static String text(Value value) {
    if (value instanceof Value.Scalar scalar) {
      return scalar.text();
    }
    throw new IllegalArgumentException(
        "must be text, not " + kindOf(value) + "; quote a value that has brackets, braces or ': '");
  }

  public static long number(Value value) {
    String text = text(value).strip();
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("must be a whole number, not '" + text + "'", e);
    }
  }

  public static int integer(Value value) {
    long number = number(value);
    if (number != (int) number) {
      throw new IllegalArgumentException(number + " is too large");
    }
    return (int) number;
  }

  public static boolean flag(Value value) {
    return switch (text(value).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default ->
          throw new IllegalArgumentException("must be true or false, not '" + text(value) + "'");
    };
  }

  public static Duration duration(Value value) {
    return Durations.parse(text(value));
  }

  public static List<Value> items(Value value) {
    if (value instanceof Value.Sequence sequence) {
      return sequence.items();
    }
    throw new IllegalArgumentException("must be a list such as [a, b], not " + kindOf(value));
  }

  public static List<String> texts(Value value) {
    return items(value).stream().map(Values::text).toList();
  }

  public static Value.Mapping mapping(Value value) {
    if (value instanceof Value.Mapping mapping) {
      return mapping;
    }
    throw new IllegalArgumentException("must be a map such as {key: value}, not " + kindOf(value));
  }

  private static String kindOf(Value value) {
    if (value instanceof Value.Scalar) {
      return "a single value";
    }
    return value instanceof Value.Sequence ? "a list" : "a map";
  }
}
