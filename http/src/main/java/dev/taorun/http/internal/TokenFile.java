package dev.taorun.http.internal;

import dev.taorun.InvalidInputException;
import dev.taorun.Json;
import dev.taorun.model.Caller;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Reads the YAML list of callers. No message quotes the file, since any part of it may be a token.
 */
public final class TokenFile {
  private static final Set<String> KEYS =
      Set.of("user", "token", "token_sha256", "namespaces", "allow");

  private TokenFile() {}

  public static void read(Path file, Tokens tokens) {
    List<Value> entries = entriesOf(file);
    List<Problem> problems = new ArrayList<>();
    for (int index = 0; index < entries.size(); index++) {
      try {
        add(entries.get(index), tokens);
      } catch (IllegalArgumentException e) {
        problems.add(
            new Problem("entry " + (index + 1), String.valueOf(e.getMessage()), file.toString()));
      }
    }
    if (!problems.isEmpty()) {
      throw new InvalidInputException(problems);
    }
  }

  private static List<Value> entriesOf(Path file) {
    String shape = "must be a YAML list such as [{user: ada, token: ..., namespaces: [vision]}]";
    try {
      if (Json.parseYaml(Files.readString(file)) instanceof Value.Sequence list) {
        return list.items();
      }
    } catch (IOException e) {
      throw new InvalidInputException("tokens", "cannot read " + IoErrors.describe(e));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(file.toString(), "is not valid YAML; it " + shape);
    }
    throw new InvalidInputException(file.toString(), shape);
  }

  private static void add(Value value, Tokens tokens) {
    if (!(value instanceof Value.Mapping entry) || !KEYS.containsAll(entry.entries().keySet())) {
      throw new IllegalArgumentException(
          "must be a map with no keys but " + String.join(", ", new TreeSet<>(KEYS)));
    }
    String user = text(entry, "user").orElse("");
    if (!user.matches("[\\p{L}\\p{N}][\\p{L}\\p{N}._@+ -]{0,127}")) {
      throw new IllegalArgumentException(
          "needs a 'user' of up to 128 letters, digits, spaces and ._@+-");
    }
    Caller.Builder caller = Caller.builder(user);
    texts(entry, "namespaces").forEach(caller::namespace);
    texts(entry, "allow").forEach(caller::allow);
    tokens.add(digestOf(text(entry, "token"), text(entry, "token_sha256")), caller.build());
  }

  private static byte[] digestOf(Optional<String> token, Optional<String> sha256) {
    if (token.isPresent() == sha256.isPresent()) {
      throw new IllegalArgumentException("needs either 'token' or 'token_sha256'");
    }
    if (token.isPresent() && !token.get().matches("[!-~]+")) {
      throw new IllegalArgumentException(
          "'token' must be printable ASCII with no spaces; 'openssl rand -hex 32' makes one");
    }
    if (sha256.isPresent() && !sha256.get().matches("\\p{XDigit}{64}")) {
      throw new IllegalArgumentException("'token_sha256' must be 64 hexadecimal digits");
    }
    return token.isPresent()
        ? Tokens.digestOf(token.get())
        : HexFormat.of().parseHex(sha256.orElseThrow());
  }

  private static Optional<String> text(Value.Mapping entry, String key) {
    return entry.get(key).map(value -> textOf(key, value));
  }

  private static List<String> texts(Value.Mapping entry, String key) {
    return entry.get(key).stream()
        .flatMap(
            value ->
                value instanceof Value.Sequence list ? list.items().stream() : Stream.of(value))
        .map(item -> textOf(key, item))
        .toList();
  }

  private static String textOf(String key, Value value) {
    if (value instanceof Value.Scalar scalar) {
      return scalar.text();
    }
    throw new IllegalArgumentException("'" + key + "' has a list or a map where text belongs");
  }
}
