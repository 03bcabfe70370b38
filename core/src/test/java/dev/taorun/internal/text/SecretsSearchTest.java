package dev.taorun.internal.text;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SecretsSearchTest {
  private final Random random = new Random(15);

  private String word(int length) {
    return random
        .ints(length, 0, 9)
        .mapToObj(n -> n == 0 && length > 12 ? "\n" : n < 7 ? "a" : "b")
        .collect(joining());
  }

  @Test
  void itCoversExactlyTheCharactersThatAPlainSearchFinds() {
    for (int round = 0; round < 2000; round++) {
      List<String> words = Stream.generate(() -> word(1 + random.nextInt(8))).limit(4).toList();
      String text = word(60);
      BitSet expected = new BitSet();
      for (String word : words) {
        for (int at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
          expected.set(at, at + word.length());
        }
      }
      BitSet found = new BitSet();
      new TextSearch(words).spansIn(text).forEach(span -> found.set(span.start(), span.end()));

      assertThat(found).as("%s in %s", words, text).isEqualTo(expected);
    }
  }

  @Test
  void maskingInPiecesGivesWhatMaskingAtOnceDoes() {
    for (int round = 0; round < 2000; round++) {
      Secrets secrets = new Secrets(Map.of("A", word(6), "B", word(10)));
      String text = word(120);
      StringBuilder masked = new StringBuilder();
      int done = 0;
      for (int end = 0; end < text.length(); end += 1 + random.nextInt(20)) {
        int settled = done + secrets.settledLengthOf(text.substring(done, end));
        masked.append(secrets.mask(text.substring(done, settled)));
        done = settled;
      }

      assertThat(masked + secrets.mask(text.substring(done))).isEqualTo(secrets.mask(text));
    }
  }
}
