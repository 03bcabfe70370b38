package dev.taorun.cli.host;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A dotted version number. Parts that are left out count as 0. */
public record Version(List<Integer> parts) {
  private static final Pattern FORM = Pattern.compile("\\d{1,6}(\\.\\d{1,6})*");

  /** Throws {@link IllegalArgumentException} unless the text is only a version. */
  public static Version parse(String text) {
    if (!FORM.matcher(text).matches()) {
      throw new IllegalArgumentException("'" + text + "' is not a version such as 580 or 1.19.0");
    }
    return new Version(Stream.of(text.split("\\.")).map(Integer::valueOf).toList());
  }

  /** The version that follows the first match of the pattern in a program's output. */
  static Optional<Version> after(String pattern, String output) {
    Matcher match = Pattern.compile(pattern + "(?<version>" + FORM + ")").matcher(output);
    return match.find() ? Optional.of(parse(match.group("version"))) : Optional.empty();
  }

  int part(int index) {
    return index < parts.size() ? parts.get(index) : 0;
  }

  boolean isAtLeast(Version other) {
    return IntStream.range(0, Math.max(parts.size(), other.parts.size()))
            .map(index -> part(index) - other.part(index))
            .filter(difference -> difference != 0)
            .findFirst()
            .orElse(0)
        >= 0;
  }

  @Override
  public String toString() {
    return parts.stream().map(String::valueOf).collect(joining("."));
  }
}
