package dev.taorun.it.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** The manual's code blocks, so that tests run what readers copy. */
public final class Docs {
  private Docs() {}

  public static List<String> blocks(String page, String language) {
    try {
      return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```")
          .matcher(Files.readString(Product.PROJECT.resolve(page)))
          .results()
          .map(block -> block.group(1))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
