package dev.taorun.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class LineSplitterTest {
  @Property(seed = "6")
  void linesDoNotDependOnHowTheBytesArrive(
      @ForAll("texts") String text, @ForAll @IntRange(min = 1, max = 9) int chunk)
      throws IOException {
    assertThat(String.join("\n", split(text + "end", chunk))).isEqualTo(text + "end");
  }

  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.strings().withChars("a\r\né猫").ofMaxLength(30);
  }

  @Test
  void anEndlessLineIsBrokenBetweenCharacters() throws IOException {
    String text = "猫".repeat(1_000_000);

    List<String> lines = split(text, 10_000);

    assertThat(lines).hasSize(3);
    assertThat(String.join("", lines)).isEqualTo(text);
  }

  private static List<String> split(String text, int chunk) throws IOException {
    List<String> lines = new ArrayList<>();
    LineSplitter splitter = new LineSplitter(lines::add);
    byte[] bytes = text.getBytes(UTF_8);
    for (int start = 0; start < bytes.length; start += chunk) {
      splitter.readAll(new ByteArrayInputStream(bytes, start, chunk));
    }
    splitter.finish();
    return lines;
  }
}
