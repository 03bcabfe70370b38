package dev.taorun.internal.text;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** YAML or JSON files other than job files. */
public final class DataFiles {
  private DataFiles() {}

  /** Throws {@link InvalidInputException} about the given key, with the file and the line. */
  public static Value read(Path file, String key) {
    String name = file.toString().toLowerCase(Locale.ROOT);
    if (name.endsWith(".toml")) {
      throw new InvalidInputException(
          key, file + ": give it as YAML or JSON; 'spec_format: toml' then writes it as TOML");
    }
    if (!Files.isRegularFile(file)) {
      throw new InvalidInputException(key, file + " is not a file");
    }
    try {
      String text = TextFiles.read(file);
      return (name.endsWith(".json") ? JsonText.read(text) : YamlReader.read(text)).root();
    } catch (SyntaxException e) {
      throw new InvalidInputException(
          List.of(new Problem(key, String.valueOf(e.getMessage()), file + ":" + e.line())));
    }
  }
}
