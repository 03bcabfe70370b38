package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.JsonText;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * Limits the download of a folder to the files that an annotation file names.
 *
 * @param annotationPlace the path of the annotation file in the scratch folder. That file is
 *     another input
 * @param keys the JSON keys, at any depth, whose values are paths in the folder
 */
public record Selection(String annotationPlace, List<String> keys) {
  /**
   * Returns the paths that the annotation names. It may be JSON or JSON Lines, whatever its
   * extension.
   */
  public Set<String> namesIn(Path annotation) throws IOException {
    try (InputStream input = Files.newInputStream(annotation)) {
      return JsonText.stringsUnder(input, Set.copyOf(keys));
    }
  }

  Value encode() {
    return Fields.create()
        .put("annotation", annotationPlace)
        .put("keys", Value.ofTexts(keys))
        .toValue();
  }

  static Selection decode(Value value) {
    Fields fields = Fields.of(value);
    return new Selection(fields.text("annotation"), fields.list("keys", Values::text));
  }
}
