package dev.taorun.internal.tao;

import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.Value;
import java.util.Optional;
import java.util.regex.Pattern;

/** Recognizes the placeholders that a template has where the user must give a value. */
final class Placeholders {
  /** Generated templates put these at every mandatory key of a model, whichever action reads it. */
  private static final Pattern MANDATORY = Pattern.compile("\\?\\?\\?|<required>");

  /**
   * Hand-written templates describe the value, or a part of its path, as in {@code <data
   * root>/list.txt}.
   */
  private static final Pattern DESCRIPTION = Pattern.compile("(\\S*/)?<[^<>\\n]+>([/.]\\S*)?");

  private static final int MAX_LENGTH = 500;

  private Placeholders() {}

  /** Whether the value is absent, or holds nothing but empty texts and placeholders. */
  static boolean isUnset(Optional<Value> value) {
    return value.stream()
        .flatMap(found -> SpecTree.texts(found).values().stream())
        .allMatch(Placeholders::isBlank);
  }

  static boolean isBlank(String text) {
    return text.isEmpty() || isMandatoryMark(text) || isDescription(text);
  }

  static boolean isMandatoryMark(String text) {
    return MANDATORY.matcher(text).matches();
  }

  static boolean isDescription(String text) {
    // The pattern would take quadratic time on a long text.
    return text.length() <= MAX_LENGTH
        && !isMandatoryMark(text)
        && DESCRIPTION.matcher(text).matches();
  }
}
