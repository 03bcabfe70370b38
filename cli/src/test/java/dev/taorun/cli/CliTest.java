package dev.taorun.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CliTest {
  @TempDir Path home;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  private int run(String line) {
    Map<String, String> environment =
        Map.of("HOME", home.toString(), "TAO_K8S_NAMESPACE", "from-environment");
    return new Cli(new Terminal(out, false, err, false), environment).run(List.of(line.split(" ")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "stauts x | 2 | did you mean status?",
        "run --image x python train.py | 2 | goes after --",
        "run --image x --tokn=hunter2 -- true | 2 | unexpected '--tokn'",
        "run --image x -e hunter2 -- true | 2 | -e: takes NAME=VALUE",
        "run absent.yaml | 2 | absent.yaml: no such file",
        "import absent.yaml | 2 | absent.yaml: no such file",
        "status ../etc | 2 | is not a job id",
        "status x -- y | 2 | 'rerun' and 'exec' take a command",
        "wait x --timeout soon | 2 | must be a time",
        "list --status Done | 2 | must be one of [Pending,",
        "logs x --tail -1 | 2 | must be 0 or more",
        "status x --platform local | 4 | No job x on local",
        "status x | 3 | CredentialError",
      })
  void aMistakeGetsItsExitCodeAndAMessage(String line, int exitCode, String message) {
    assertThat(run(line)).isEqualTo(exitCode);
    assertThat(err.toString(UTF_8)).contains(message).doesNotContain("hunter2", "\tat ");
    assertThat(out.size()).isZero();
  }

  @Test
  void aFlagWinsOverTheFileAndTheFileOverTheEnvironment() throws IOException {
    Path plain = Files.writeString(home.resolve("plain.yaml"), "{image: x, command: y}");
    Path placed =
        Files.writeString(
            home.resolve("placed.yaml"), "{image: x, command: y, namespace: from-file}");

    Stream.of(plain, placed, placed + " -n from-flag")
        .forEach(arguments -> run("submit --dry-run " + arguments));

    assertThat(
            out.toString(UTF_8)
                .lines()
                .map(String::strip)
                .filter(line -> line.startsWith("namespace:")))
        .containsExactly(
            "namespace: from-environment", "namespace: from-file", "namespace: from-flag");
  }

  @Test
  void importPrintsOnlyTheJobFileOnStandardOutput() throws IOException {
    Path manifest =
        Files.writeString(
            home.resolve("manifest.yaml"),
            """
            {apiVersion: batch/v1, kind: Job, "\\e[2J": 1,
             spec: {template: {spec: {affinity: {nodAffinity: {a: b}}, containers: [{image: x, command: [y]}]}}}}
            """);

    assertThat(run("import " + manifest)).isZero();

    assertThat(out.toString(UTF_8)).startsWith("image: x\n").doesNotContain("carried");
    assertThat(err.toString(UTF_8))
        .contains("\\u001b[2J: not carried over", "fix this before you submit", "nodAffinity");
  }

  @Test
  void theParserLeavesValuesAlone() {
    assertThat(
            run(
                "submit --dry-run -o json --image x -e A=${sys:user.home},\"b\" -e B=@file -- echo --help"))
        .isZero();

    assertThat(out.toString(UTF_8))
        .contains("\"$${sys:user.home},\\\"b\\\"\"", "\"@file\"", "\"--help\"");
  }
}
