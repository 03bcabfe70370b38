package dev.taorun.internal.text;

import static java.util.Comparator.comparingInt;

import dev.taorun.model.Command;
import dev.taorun.model.Value;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A job's secret variables, and the means to keep their values out of text. */
public final class Secrets {
  public static final String MASK = "********";

  /** Shorter values are ordinary words and numbers too often to be masked wherever they appear. */
  private static final int MIN_MASKED_LENGTH = 6;

  private static final Pattern SECRET_SPEC_KEY =
      Pattern.compile(
          "(?i)(encryption|api|access|secret)_key$|(hf|access|auth)_token$|password$|secret$");

  private final Map<String, String> variables;
  private final List<String> longestFirst;

  public Secrets(Map<String, String> variables) {
    this.variables = Collections.unmodifiableMap(new LinkedHashMap<>(variables));
    // Logs are masked line by line, so each line of a value such as a PEM key counts by itself.
    this.longestFirst =
        variables.values().stream()
            .flatMap(String::lines)
            .filter(value -> value.strip().length() >= MIN_MASKED_LENGTH)
            .sorted(comparingInt(String::length).reversed())
            .toList();
  }

  public Map<String, String> variables() {
    return variables;
  }

  public boolean appearIn(String text) {
    return longestFirst.stream().anyMatch(text::contains);
  }

  /** A spec with the secrets masked, and the texts under keys such as {@code encryption_key}. */
  public Value mask(Value spec) {
    return mask(spec, SECRET_SPEC_KEY.asPredicate());
  }

  /** A spec with only these secrets masked, and nothing that is merely named like one. */
  public Value maskKnown(Value spec) {
    return mask(spec, key -> false);
  }

  private Value mask(Value spec, Predicate<String> isSecretKey) {
    return SpecTree.mapScalars(
        spec,
        "",
        (key, scalar) -> {
          String text = scalar.text();
          if (isSecretKey.test(key) && scalar.type() == Value.Type.STRING && !text.isEmpty()) {
            return Value.of(MASK);
          }
          return appearIn(text) ? Value.of(mask(text)) : scalar;
        });
  }

  public Command mask(Command command) {
    return command instanceof Command.Script script
        ? new Command.Script(mask(script.text()))
        : new Command.Arguments(
            ((Command.Arguments) command).values().stream().map(this::mask).toList());
  }

  public String mask(String text) {
    String masked = text;
    for (String value : longestFirst) {
      masked = masked.replace(value, MASK);
    }
    return masked;
  }
}
