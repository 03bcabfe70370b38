package dev.taorun.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.TaorunException;
import java.util.function.Function;

/** JSON files that carry a {@code format_version}. */
public final class Records {
  private Records() {}

  public static byte[] encode(Fields fields) {
    return (JsonText.write(fields.toValue()) + "\n").getBytes(UTF_8);
  }

  /** Throws {@link TaorunException}, naming the source, if it is damaged or of a newer format. */
  public static <T> T decode(
      byte[] json, String source, int newestKnown, Function<Fields, T> decoder) {
    try {
      Fields fields = Fields.of(JsonText.parse(new String(json, UTF_8)));
      int version = fields.integer("format_version");
      if (version > newestKnown) {
        throw new TaorunException(
            "%s has format %d, and this taorun reads up to %d. Upgrade taorun; the file is untouched."
                .formatted(source, version, newestKnown));
      }
      return decoder.apply(fields);
    } catch (IllegalArgumentException e) {
      throw new TaorunException(
          source + " is damaged (" + e.getMessage() + "). Move it away to go on without it.", e);
    }
  }
}
