package dev.taorun.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Problem;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A request's query parameters. An invalid one causes an {@link InvalidInputException} that names
 * it. An empty one counts as absent.
 */
final class Query {
  private static final int MAX_LIMIT = 1000;

  private final Map<String, List<String>> parameters;

  Query(Map<String, List<String>> parameters, List<String> known) {
    List<Problem> unknown =
        parameters.keySet().stream()
            .filter(name -> !name.isEmpty() && !known.contains(name))
            .map(name -> Problem.of(name, "unknown parameter; known: " + String.join(", ", known)))
            .toList();
    if (!unknown.isEmpty()) {
      throw new InvalidInputException(unknown);
    }
    this.parameters = parameters;
  }

  /** Returns the values of a parameter that may be repeated, or hold a comma-separated list. */
  List<String> all(String name) {
    return parameters.getOrDefault(name, List.of()).stream()
        .flatMap(Pattern.compile(",")::splitAsStream)
        .filter(value -> !value.isEmpty())
        .toList();
  }

  Optional<String> text(String name) {
    return parameters.getOrDefault(name, List.of()).stream()
        .filter(value -> !value.isEmpty())
        .reduce((earlier, later) -> later);
  }

  Optional<Integer> number(String name) {
    Optional<String> text = text(name);
    if (text.isPresent() && !text.get().matches("\\d{1,9}")) {
      throw new InvalidInputException(
          name, "must be a whole number of 0 or more, not '" + text.get() + "'");
    }
    return text.map(Integer::valueOf);
  }

  /** The size of a page. */
  Optional<Integer> limit() {
    Optional<Integer> limit = number("limit");
    if (limit.isPresent() && (limit.get() < 1 || limit.get() > MAX_LIMIT)) {
      throw new InvalidInputException(
          "limit", "must be from 1 to " + MAX_LIMIT + ", not " + limit.get());
    }
    return limit;
  }

  /** Writes these parameters as they were given, each after an ampersand, for another URL. */
  String repeat(String... names) {
    return Stream.of(names)
        .flatMap(
            name ->
                parameters.getOrDefault(name, List.of()).stream()
                    .map(value -> "&" + name + "=" + URLEncoder.encode(value, UTF_8)))
        .collect(joining());
  }

  /** A flag with no value, as in {@code ?dry_run}, counts as true. */
  boolean flag(String name) {
    String value = text(name).orElse(String.valueOf(parameters.containsKey(name)));
    if (!value.matches("(?i)true|false|1|0")) {
      throw new InvalidInputException(name, "must be true or false, not '" + value + "'");
    }
    return value.matches("(?i)true|1");
  }
}
