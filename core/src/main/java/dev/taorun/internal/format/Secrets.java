package dev.taorun.internal.format;

import static java.util.Comparator.comparingInt;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A job's secret variables, and the means to keep their values out of text. */
public final class Secrets {
  private static final String MASK = "********";

  /** Shorter values are ordinary words and numbers too often to be masked wherever they appear. */
  private static final int MIN_MASKED_LENGTH = 6;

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

  public String mask(String text) {
    String masked = text;
    for (String value : longestFirst) {
      masked = masked.replace(value, MASK);
    }
    return masked;
  }
}
