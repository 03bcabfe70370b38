package dev.taorun.storage.hub;

import dev.taorun.CredentialException;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.StorageContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The user's token, found where the Hub's own client looks for it.
 *
 * @param source the variable or the file that held it, for messages
 */
record HuggingFaceToken(String value, String source) {
  static final String VARIABLE = "HF_TOKEN";

  static Optional<HuggingFaceToken> find(StorageContext context) {
    return inVariable(context, VARIABLE)
        .or(() -> inVariable(context, "HUGGING_FACE_HUB_TOKEN"))
        .or(() -> fileOfLogin(context).flatMap(HuggingFaceToken::inFile));
  }

  private static Optional<HuggingFaceToken> inVariable(StorageContext context, String name) {
    return context.variable(name).flatMap(text -> of(text, name));
  }

  /** The file that {@code hf auth login} writes, unless it must not be used. */
  private static Optional<Path> fileOfLogin(StorageContext context) {
    boolean disabled =
        context.variable("HF_HUB_DISABLE_IMPLICIT_TOKEN").orElse("").matches("(?i)1|on|yes|true");
    if (disabled || context.isForRemoteCaller()) {
      return Optional.empty();
    }
    String home = context.variable("HOME").orElse("~");
    String cache = context.variable("XDG_CACHE_HOME").orElse("~/.cache");
    String folder = context.variable("HF_HOME").orElse(cache + "/huggingface");
    String file = context.variable("HF_TOKEN_PATH").orElse(folder + "/token");
    return Optional.of(Path.of(file.startsWith("~/") ? home + file.substring(1) : file));
  }

  private static Optional<HuggingFaceToken> inFile(Path file) {
    try {
      return Files.isRegularFile(file)
          ? of(Files.readString(file), "the token in " + file)
          : Optional.empty();
    } catch (IOException e) {
      throw new CredentialException(
          "Cannot read Hugging Face's token file %s (%s). Run 'hf auth login', or set HF_TOKEN."
              .formatted(file, IoErrors.describe(e)));
    }
  }

  private static Optional<HuggingFaceToken> of(String text, String source) {
    return text.isBlank()
        ? Optional.empty()
        : Optional.of(new HuggingFaceToken(text.strip(), source));
  }

  @Override
  public String toString() {
    return source;
  }
}
