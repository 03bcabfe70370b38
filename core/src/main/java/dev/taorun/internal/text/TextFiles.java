package dev.taorun.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Reads small text files however an editor saved them: UTF-8 or UTF-16, with or without a BOM. */
public final class TextFiles {
  private static final int MAX_BYTES = 2 << 20;

  private TextFiles() {}

  /** Throws {@link InvalidInputException}, naming the file, if it cannot be read as text. */
  public static String read(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      byte[] bytes = input.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw invalid(file, "is larger than 2 MiB; ship large content as a file beside the job");
      }
      String text = charsetOf(bytes).newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (NoSuchFileException e) {
      throw invalid(
          file,
          "no such file. A command goes after --, as in: taorun run --image IMAGE -- COMMAND");
    } catch (CharacterCodingException e) {
      throw invalid(file, "is not UTF-8 or UTF-16 text; save it as UTF-8");
    } catch (IOException e) {
      throw invalid(file, "cannot be read: " + IoErrors.describe(e));
    }
  }

  /**
   * Parses a YAML or JSON file other than a job file. A failure is an {@link InvalidInputException}
   * about the given key, with the file and the line.
   */
  public static Value parse(Path file, String key) {
    String name = file.toString().toLowerCase(Locale.ROOT);
    if (name.endsWith(".toml")) {
      throw new InvalidInputException(
          key, file + ": give it as YAML or JSON; 'spec_format: toml' then writes it as TOML");
    }
    if (!Files.isRegularFile(file)) {
      throw new InvalidInputException(key, file + " is not a file");
    }
    return Document.parse(read(file), name.endsWith(".json"), key, file.toString()).root();
  }

  private static Charset charsetOf(byte[] bytes) {
    if (bytes.length < 2) {
      return UTF_8;
    }
    if (bytes[0] == 0 || (bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF)) {
      return StandardCharsets.UTF_16BE;
    }
    if (bytes[1] == 0 || (bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE)) {
      return StandardCharsets.UTF_16LE;
    }
    return UTF_8;
  }

  private static InvalidInputException invalid(Path file, String message) {
    return new InvalidInputException(List.of(new Problem("", message, file.toString())));
  }
}
