package dev.taorun.internal.text;

/**
 * Thrown for text that is not well-formed. The message never quotes the text, because it may hold
 * secrets.
 */
public final class SyntaxException extends IllegalArgumentException {
  private final int line;

  SyntaxException(int line, String message) {
    super(message);
    this.line = line;
  }

  static SyntaxException duplicateKey(int line, String path) {
    return new SyntaxException(line, "the key '" + path + "' is given twice; keep one");
  }

  static SyntaxException tooDeep(int line) {
    return new SyntaxException(
        line, "values are nested more than " + Expansion.MAX_DEPTH + " deep");
  }

  static SyntaxException tooMany(int line) {
    return new SyntaxException(
        line, "more than " + Expansion.MAX_VALUES + " values once aliases are expanded");
  }

  /** The line of the error, counted from 1. */
  public int line() {
    return line;
  }
}
