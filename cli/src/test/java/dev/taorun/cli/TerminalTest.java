package dev.taorun.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import org.junit.jupiter.api.Test;

class TerminalTest {
  private static final String HOSTILE = "\033]0;title\007\033[2J\033[31mred\r50%";

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  @Test
  void aPipedLogIsUnchanged() {
    Terminal terminal = new Terminal(out, false, out, false);

    terminal.log("", HOSTILE);
    terminal.flush();

    assertThat(out.toString(UTF_8)).isEqualTo(HOSTILE + "\n");
  }

  @Test
  void onATerminalALogKeepsOnlyItsColoursAndItsLabel() {
    Terminal terminal = new Terminal(out, true, out, true);

    terminal.log("[rank 1] ", HOSTILE);
    terminal.flush();

    assertThat(out.toString(UTF_8))
        .isEqualTo("[rank 1] ]0;title\033[31mred\r[rank 1] 50%\033[0m\n");
  }

  @Test
  void messagesShowControlCharactersAsText() {
    new Terminal(out, false, out, false).note("a\033[2Jb");

    assertThat(out.toString(UTF_8)).isEqualTo("taorun: a\\u001b[2Jb\n");
  }
}
