package dev.taorun.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class BashTest {
  @Property(seed = "5", tries = 40)
  void bashReadsBackEveryWord(@ForAll("words") List<String> words) throws IOException {
    Process bash = new ProcessBuilder("/bin/bash").start();
    try (OutputStream script = bash.getOutputStream()) {
      script.write(("printf '%s\\0' " + Bash.words(words)).getBytes(UTF_8));
    }

    assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8))
        .isEqualTo(String.join("\0", words) + "\0");
  }

  @Provide
  Arbitrary<List<String>> words() {
    return Arbitraries.strings()
        .withChars("a1 \n\t\r'\"\\$`!#&*?;|<>(){}[]~=,-猫\u0001")
        .ofMaxLength(8)
        .list()
        .ofMinSize(1)
        .ofMaxSize(40);
  }
}
