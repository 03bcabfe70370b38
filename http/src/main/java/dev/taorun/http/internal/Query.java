package dev.taorun.http.internal;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A request's query parameters. An invalid one causes an {@link InvalidInputException} that names
 * it. An empty one counts as absent.
 */
final class Query {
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

  /** A flag with no value, as in {@code ?dry_run}, counts as true. */
  boolean flag(String name) {
    String value = text(name).orElse(String.valueOf(parameters.containsKey(name)));
    if (!value.matches("(?i)true|false|1|0")) {
      throw new InvalidInputException(name, "must be true or false, not '" + value + "'");
    }
    return value.matches("(?i)true|1");
  }
}
