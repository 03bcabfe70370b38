package dev.taorun.kubeflow;

import dev.taorun.InvalidInputException;
import dev.taorun.Json;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.IoErrors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads the documents of a YAML or JSON file. */
final class ManifestFile {
  /** A listing of many jobs is much larger than the one job that is wanted from it. */
  static final int MAX_BYTES = 16 << 20;

  private ManifestFile() {}

  static List<Value> read(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      return read(input, file.toString());
    } catch (NoSuchFileException e) {
      throw invalid(file.toString(), "no such file");
    } catch (IOException e) {
      throw invalid(file.toString(), "cannot be read: " + IoErrors.describe(e));
    }
  }

  static List<Value> read(InputStream input, String source) {
    String text = textOf(input, source);
    return asJson(text).map(List::of).orElseGet(() -> KubectlYaml.read(text, source));
  }

  static InvalidInputException invalid(String place, String message) {
    return new InvalidInputException(List.of(new Problem("", message, place)));
  }

  private static String textOf(InputStream input, String source) {
    try {
      byte[] bytes = input.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw invalid(source, "is larger than 16 MiB; give only the job's own manifest");
      }
      StringWriter text = new StringWriter();
      new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      return text.toString();
    } catch (CharacterCodingException e) {
      throw invalid(source, "is not UTF-8 or UTF-16 text; save it as UTF-8");
    } catch (IOException e) {
      throw invalid(source, "cannot be read: " + IoErrors.describe(e));
    }
  }

  /** JSON is tried first, because a YAML parser rejects some of its tabs and escapes. */
  private static Optional<Value> asJson(String text) {
    try {
      return text.stripLeading().startsWith("{") ? Optional.of(Json.parse(text)) : Optional.empty();
    } catch (IllegalArgumentException notJson) {
      return Optional.empty();
    }
  }
}
