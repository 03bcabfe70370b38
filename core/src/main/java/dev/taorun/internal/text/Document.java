package dev.taorun.internal.text;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A parsed file that a person wrote.
 *
 * @param lines the line of each key, by its dotted path
 */
public record Document(Value root, Map<String, Integer> lines) {
  /** The spaces that an editor shows as ordinary ones, or not at all. */
  private static final Pattern ODD_SPACE = Pattern.compile("[\\p{Zs}\\u200B\\u2060&&[^ ]]");

  /**
   * Reads JSON or YAML.
   *
   * @param key the job key that names the file, or empty
   * @throws InvalidInputException with the file's name and the line, if the text is malformed
   */
  public static Document parse(String text, boolean json, String key, String fileName) {
    try {
      return json ? JsonText.read(text) : YamlReader.read(text);
    } catch (SyntaxException e) {
      Problem malformed =
          new Problem(key, String.valueOf(e.getMessage()), fileName + ":" + e.line());
      throw new InvalidInputException(
          Stream.concat(oddSpaceIn(text, key, fileName).stream(), Stream.of(malformed)).toList());
    }
  }

  /**
   * Finds the first no-break space, or its like, outside a line of comment. Text that was copied
   * from a web page often has them, and neither YAML nor a shell takes them for spaces.
   */
  public static Optional<Problem> oddSpaceIn(String text, String key, String fileName) {
    int number = 0;
    for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
      String line = lines.next();
      number++;
      Matcher found = ODD_SPACE.matcher(line);
      if (found.find() && !line.substring(0, found.start()).stripLeading().startsWith("#")) {
        int space = line.charAt(found.start());
        String message =
            "column %d holds a no-break space or its like (U+%04X), which counts as text and not as a space; if you meant a space, type it again"
                .formatted(found.start() + 1, space);
        return Optional.of(new Problem(key, message, fileName + ":" + number));
      }
    }
    return Optional.empty();
  }

  static String childPath(String parent, String key) {
    return parent.isEmpty() ? key : parent + "." + key;
  }
}
