package dev.taorun.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.taorun.model.Value;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Turns a launch's programs into bash, for a platform that starts them from scripts of its own.
 *
 * @since 0.2.0
 */
public final class Programs {
  private Programs() {}

  /**
   * Bash that replaces its shell with the program. It holds the secrets, so it must reach bash
   * through a pipe.
   */
  public static String withSecrets(Launch.Program program) {
    return exports(program.secretVariables()) + withoutSecrets(program);
  }

  /**
   * Bash that replaces its shell with the program, and takes the secrets from the file that {@link
   * #secrets} filled.
   */
  public static String withSecretsFrom(String file, Launch.Program program) {
    return (program.secretVariables().isEmpty() ? "" : importOf(file)) + withoutSecrets(program);
  }

  /** The content of a file of secret variables. It is data, which no shell ever interprets. */
  public static byte[] secrets(Map<String, String> variables) {
    return variables.entrySet().stream()
        .map(variable -> variable.getKey() + "=" + variable.getValue() + "\0")
        .collect(joining())
        .getBytes(UTF_8);
  }

  /** Bash that exports the variables in a file that {@link #secrets} filled. */
  public static String importOf(String file) {
    return "while IFS= read -r -d '' _taorun_line; do export \"$_taorun_line\"; done <"
        + Bash.quote(file)
        + " || exit\n";
  }

  /**
   * Defines the bash function {@code _taorun_keep GRACE_SECONDS COMMAND...}, which runs a {@link
   * Launch.Sidecar} as that interface demands. Start it in the background, and send it SIGTERM once
   * the rank has ended.
   */
  public static String sidecarKeeper() {
    return Bash.script(Programs.class.getResourceAsStream("keeper.sh"));
  }

  /** The program's variables for a dry run, with the secret ones masked. */
  public static Value maskedVariables(Launch.Program program) {
    Map<String, String> variables = new LinkedHashMap<>(program.variables());
    program.secretVariables().keySet().forEach(name -> variables.put(name, "********"));
    return Value.ofTexts(variables);
  }

  private static String withoutSecrets(Launch.Program program) {
    return exports(program.variables()) + "exec " + Bash.words(program.command()) + "\n";
  }

  private static String exports(Map<String, String> variables) {
    return variables.entrySet().stream()
        .map(
            variable ->
                "export " + Bash.quote(variable.getKey() + "=" + variable.getValue()) + "\n")
        .collect(joining());
  }
}
