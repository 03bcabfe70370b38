package dev.taorun.internal.text;

import dev.taorun.model.Value;

/**
 * Counts what a document grows to, and stops at a limit. A small file can stand for a huge one: an
 * alias repeats a value, and a long key is repeated in the path of every value below it.
 */
public final class Expansion {
  /** How deep values may be nested, and how many parts a dotted key may have. */
  public static final int MAX_DEPTH = 50;

  static final int MAX_VALUES = 100_000;
  private static final int MAX_TEXT = 2 << 20;
  private static final int MAX_PATHS = 4 << 20;

  private int values;
  private long text;
  private long paths;

  Expansion() {}

  /** Throws {@link SyntaxException} if a value that a program has built is over a limit. */
  public static void check(Value value) {
    new Expansion().walk(value, 0, 0);
  }

  /** Counts one value. The text of a list or a map is empty. */
  void count(int pathLength, String valueText, int line) {
    text += valueText.length();
    // A value is written with an indentation on each of its lines, which its path stands for here.
    paths += pathLength * Math.max(1, valueText.lines().count());
    if (++values > MAX_VALUES) {
      throw SyntaxException.tooMany(line);
    }
    if (text > MAX_TEXT) {
      throw new SyntaxException(
          line,
          "the values come to more than 2 MiB once aliases are expanded; put large content in a file");
    }
    if (paths > MAX_PATHS) {
      throw new SyntaxException(
          line,
          "the keys come to more than 4 MiB once each is written as a dotted path; put large content in a file");
    }
  }

  private void walk(Value value, int pathLength, int depth) {
    // Dotted keys at the deepest level may double the depth.
    if (depth > 2 * MAX_DEPTH) {
      throw SyntaxException.tooDeep(1);
    }
    count(pathLength, value instanceof Value.Scalar scalar ? scalar.text() : "", 1);
    if (value instanceof Value.Mapping mapping) {
      mapping
          .entries()
          .forEach((key, child) -> walk(child, pathLength + key.length() + 1, depth + 1));
    } else if (value instanceof Value.Sequence list) {
      list.items().forEach(item -> walk(item, pathLength + 2, depth + 1));
    }
  }
}
