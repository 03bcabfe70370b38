package dev.taorun.internal.text;

import dev.taorun.model.Command;
import dev.taorun.model.Value;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Holds a job's secret variables, and masks their values in text. */
public final class Secrets {
  public static final String MASK = "********";

  /** Shorter values are not masked, because they too often match ordinary words and numbers. */
  public static final int MIN_MASKED_LENGTH = 6;

  private static final Pattern SECRET_SPEC_KEY =
      Pattern.compile(
          "(?i)(encryption|api|access|secret)_key$|(hf|access|auth)_token$|password$|secret$");

  private final Map<String, String> variables;
  private final int longest;
  private final TextSearch search;

  public Secrets(Map<String, String> variables) {
    this.variables = Collections.unmodifiableMap(new LinkedHashMap<>(variables));
    // Logs are masked line by line, so each line of a multi-line value, such as a PEM key, is
    // masked separately.
    List<String> words =
        variables.values().stream()
            .flatMap(String::lines)
            .filter(value -> value.strip().length() >= MIN_MASKED_LENGTH)
            .distinct()
            .toList();
    this.longest = words.stream().mapToInt(String::length).max().orElse(0);
    this.search = new TextSearch(words);
  }

  public Map<String, String> variables() {
    return variables;
  }

  public boolean appearIn(String text) {
    return !search.spansIn(text).isEmpty();
  }

  /**
   * Masks these secrets in a spec, and also any text under a key such as {@code encryption_key}.
   */
  public Value mask(Value spec) {
    return mask(spec, SECRET_SPEC_KEY.asPredicate());
  }

  /**
   * Masks only these secrets in a spec, and leaves alone the keys that are merely named like
   * secrets.
   */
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
    StringBuilder masked = new StringBuilder();
    int done = 0;
    for (TextSearch.Span span : search.spansIn(text)) {
      masked.append(text, done, span.start()).append(MASK);
      done = span.end();
    }
    return done == 0 ? text : masked.append(text, done, text.length()).toString();
  }

  /**
   * How much of a text that is still growing can be masked now, without cutting through a secret
   * whose end is yet to come.
   */
  public int settledLengthOf(String text) {
    int afterLastLine = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;
    int cut = Math.max(afterLastLine, text.length() - longest);
    return search.spansIn(text.substring(afterLastLine)).stream()
        .filter(span -> afterLastLine + span.start() < cut && cut < afterLastLine + span.end())
        .mapToInt(span -> afterLastLine + span.start())
        .findFirst()
        .orElse(cut);
  }
}
