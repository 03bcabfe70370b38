package dev.taorun.internal.tao;

import java.util.List;
import java.util.stream.Stream;

/** Takes apart a key such as {@code dataset.sources[1].image_dir}. */
public final class SpecKeys {
  private SpecKeys() {}

  /** What follows the last dot. */
  public static String nameOf(String key) {
    return key.substring(key.lastIndexOf('.') + 1);
  }

  /** What precedes the last dot; empty for a key at the top. */
  public static String parentOf(String key) {
    return key.substring(0, Math.max(0, key.lastIndexOf('.')));
  }

  /** What precedes the first dot; empty for a key at the top. */
  public static String sectionOf(String key) {
    return withoutIndexes(key.substring(0, Math.max(0, key.indexOf('.'))));
  }

  public static String withoutIndexes(String key) {
    return key.replaceAll("\\[\\d+]", "");
  }

  /** The sections that a command has to itself: TAO names each after its subcommand. */
  public static List<String> sectionsOf(String command) {
    return Stream.of(command.split("\\s+")).filter(word -> word.matches("[a-z_]+")).toList();
  }
}
