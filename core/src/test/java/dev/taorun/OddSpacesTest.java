package dev.taorun;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.model.Command;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Job files that were copied from a web page, with {@code _} standing for a no-break space. */
class OddSpacesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "name: a\nimage:_b\ncommand: c",
        "labels:\n__a: b",
        "spec:\n  _a: b",
        "# a_b\nimage:_b"
      })
  void theyAreNamedWithTheirLineWhenTheFileCannotBeRead(String yaml) {
    assertThatThrownBy(() -> JobFile.parseYaml(yaml.replace('_', '\u00a0')))
        .hasMessageContainingAll("job:2", "no-break space", "U+00A0");
  }

  @Test
  void theyAreNamedInJson() {
    assertThatThrownBy(() -> JobFile.parseJson("{\n\u00a0\"name\": \"a\"}"))
        .hasMessageContainingAll("job:2", "column 1", "no-break space");
  }

  @Test
  void oneInAValueIsKeptAndNoted() {
    JobFile file = JobFile.parseYaml("command: echo\u202fa");

    assertThat(file.interpret().job().command()).contains(new Command.Script("echo\u202fa"));
    assertThat(file.oddSpace().orElseThrow().message()).contains("column 14", "U+202F");
  }
}
