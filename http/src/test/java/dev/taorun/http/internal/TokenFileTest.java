package dev.taorun.http.internal;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenFileTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[{user: a, token: hunter2}, {user: b, token: hunter2}] | entry 2: another entry has the same token",
        "[{user: a, hunter2}] | no keys but",
        "[{token: hunter2}] | needs a 'user'",
        "[{user: a, token_sha256: hunter2}] | 64 hexadecimal digits",
        "[{user: a, token: ''}] | printable ASCII",
        "[{user: a, token: *hunter2}] | not valid YAML",
        "hunter2 | must be a YAML list"
      })
  void aMistakeIsNamedAndNoTokenIs(String yaml, String complaint, @TempDir Path folder)
      throws IOException {
    Path file = Files.writeString(folder.resolve("tokens.yaml"), yaml);

    assertThatThrownBy(() -> TokenFile.read(file, new Tokens()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(complaint)
        .hasMessageNotContaining("hunter2");
  }
}
