package dev.taorun.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Quotes users' text for bash scripts, so that bash never interprets it. */
public final class Bash {
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_./:@+,-]+");

  private Bash() {}

  /** Quotes the text as one word, which bash reads back unchanged. */
  public static String quote(String text) {
    return PLAIN.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  /** Quotes each text as one word, and joins the words with spaces. */
  public static String words(Collection<String> texts) {
    return texts.stream().map(Bash::quote).collect(joining(" "));
  }

  /**
   * Reads a script and drops its comments and blank lines, because the script is embedded in every
   * job's description.
   */
  public static String script(@Nullable InputStream resource) {
    try (InputStream input = requireNonNull(resource, "a script is missing from its jar")) {
      return new String(input.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.isBlank() && !line.stripLeading().startsWith("#"))
          .collect(joining("\n", "", "\n"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
