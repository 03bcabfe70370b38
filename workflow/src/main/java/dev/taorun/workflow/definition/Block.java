package dev.taorun.workflow.definition;

import dev.taorun.JobFile;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** One map of a group's file. It collects what is wrong with its keys, each with its line. */
record Block(JobFile file, String path, List<Problem> problems) {
  Block child(String key) {
    read(key, Values::mapping);
    return new Block(file.section(key), path + key + ".", problems);
  }

  Set<String> keys() {
    return file.keys().entries().keySet();
  }

  boolean has(String key) {
    return file.keys().get(key).isPresent();
  }

  void allowOnly(String... known) {
    keys().stream()
        .filter(key -> !List.of(known).contains(key))
        .forEach(key -> refuse(key, "unknown key; the keys here are " + String.join(", ", known)));
  }

  /** The parser throws {@link IllegalArgumentException} for a bad value. */
  <T> Optional<T> read(String key, Function<Value, T> parser) {
    try {
      return file.keys().get(key).map(parser);
    } catch (IllegalArgumentException e) {
      refuse(key, String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  Optional<Integer> integer(String key, int least, int most) {
    return read(
        key,
        value -> {
          int number = Values.integer(value);
          if (number < least || number > most) {
            throw new IllegalArgumentException(
                "must be from %d to %d, not %d".formatted(least, most, number));
          }
          return number;
        });
  }

  Optional<String> word(String key, String... words) {
    return read(
        key,
        value -> {
          if (!List.of(words).contains(Values.text(value))) {
            throw new IllegalArgumentException(
                "must be one of %s, not '%s'"
                    .formatted(String.join(", ", words), Values.text(value)));
          }
          return Values.text(value);
        });
  }

  void refuse(String key, String message) {
    problems.add(new Problem(path + key, message, file.locate(Problem.of(key, message)).source()));
  }
}
