package dev.taorun.internal.text;

import dev.taorun.model.Value;
import java.util.Map;

/**
 * A parsed file.
 *
 * @param lines the line of each key, by its dotted path
 */
public record Document(Value root, Map<String, Integer> lines) {
  /** Both the JSON and the YAML reader refuse deeper nesting than this. */
  static final int MAX_DEPTH = 50;

  static String childPath(String parent, String key) {
    return parent.isEmpty() ? key : parent + "." + key;
  }
}
