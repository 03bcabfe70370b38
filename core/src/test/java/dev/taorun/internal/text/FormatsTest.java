package dev.taorun.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.Durations;
import dev.taorun.model.Value;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;

class FormatsTest {
  @Provide
  Arbitrary<String> texts() {
    Arbitrary<String> pieces =
        Arbitraries.of(
            "no", "1e-4", "0755", "~", "null", "y", " ", "\n", "\t", "#", ": ", "'", "\"", "\\",
            "$$", "猫", "😀", "-", "*", "{", "\r", "a", "<<");
    return pieces.list().ofMaxSize(5).map(parts -> String.join("", parts));
  }

  @Provide
  Arbitrary<Value> values() {
    Arbitrary<Value> scalars =
        Arbitraries.oneOf(
            texts().map(Value::of),
            Arbitraries.longs().map(Value::of),
            Arbitraries.of(true, false).map(Value::of));
    return Arbitraries.recursive(
        () -> scalars,
        inner ->
            Arbitraries.oneOf(
                inner.list().ofMaxSize(3).map(Value.Sequence::new),
                Arbitraries.maps(texts(), inner).ofMaxSize(3).map(Value.Mapping::new)),
        0,
        3);
  }

  @Provide
  Arbitrary<String> noise() {
    return Combinators.combine(
            texts(), Arbitraries.strings().withChars("{}[]:,-?&*!|>%@`\"' \n\ta1").ofMaxLength(20))
        .as(String::concat);
  }

  @Property(seed = "1")
  void whatIsWrittenIsReadBack(@ForAll("values") Value value) {
    assertThat(JsonText.read(JsonText.write(value)).root()).isEqualTo(value);
    assertThat(YamlReader.read(YamlWriter.write(value)).root()).isEqualTo(value);
  }

  @Property(seed = "2", tries = 2000)
  void anyTextIsReadOrRefusedWithALine(@ForAll("noise") String text) {
    for (Function<String, Document> reader :
        List.<Function<String, Document>>of(YamlReader::read, JsonText::read)) {
      try {
        assertThat(reader.apply(text).root()).isNotNull();
      } catch (SyntaxException e) {
        assertThat(e.line()).isPositive();
      }
    }
  }

  @Property(seed = "3")
  void durationsAreReadBack(@ForAll @LongRange(max = 400_000_000) long seconds) {
    assertThat(Durations.parse(Durations.format(Duration.ofSeconds(seconds)))).hasSeconds(seconds);
  }
}
