package dev.taorun.internal.tao;

import dev.taorun.internal.text.Expansion;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Takes apart a key such as {@code dataset.sources[1].image_dir}. */
final class SpecKeys {
  private SpecKeys() {}

  /** Returns the part after the last dot. */
  static String nameOf(String key) {
    return key.substring(key.lastIndexOf('.') + 1);
  }

  /** Returns the part before the last dot, which is empty for a top-level key. */
  static String parentOf(String key) {
    return key.substring(0, Math.max(0, key.lastIndexOf('.')));
  }

  /** Returns the part before the first dot, which is empty for a top-level key. */
  static String sectionOf(String key) {
    return withoutIndexes(key.substring(0, Math.max(0, key.indexOf('.'))));
  }

  /**
   * The keys of the lists that a key lies in, such as {@code a} and {@code a[0].b} for {@code
   * a[0].b[1]}.
   */
  static Stream<String> listsAround(String key) {
    return IntStream.range(0, key.length())
        .filter(index -> key.charAt(index) == '[')
        .limit(Expansion.MAX_DEPTH)
        .mapToObj(index -> key.substring(0, index));
  }

  static String withoutIndexes(String key) {
    return key.replaceAll("\\[\\d+]", "");
  }

  /**
   * Returns the sections of a spec that may belong to this command alone. TAO names such a section
   * after its subcommand, as {@code train} for {@code dino train}.
   */
  static List<String> sectionsOf(String command) {
    return Stream.of(command.split("\\s+")).filter(word -> word.matches("[a-z_]+")).toList();
  }
}
