package dev.taorun.internal.submit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobIdsTest {
  /**
   * A valid name can exceed the 63 characters of a host name once a suffix and a rank are added.
   */
  @Property(seed = "4", tries = 1000)
  void anyNameGivesALegalServiceAndHostName(@ForAll("names") String name) {
    String id = JobIds.generate(name, new Random(0)).value();

    assertThat(id).matches("[a-z][a-z0-9]*(-[a-z0-9]+)+");
    assertThat(id + "-9999").hasSizeLessThanOrEqualTo(63);
  }

  @Provide
  Arbitrary<String> names() {
    return Arbitraries.oneOf(
        Arbitraries.strings().ofMaxLength(100),
        Arbitraries.strings().withChars("aZ7._- ").ofMaxLength(100));
  }

  @ParameterizedTest
  @CsvSource({
    "dino-coco, dino-coco",
    "7b.run_A, job-7b-run-a",
    "Übung 1, ubung-1",
    "_x_, x",
    "猫, job"
  })
  void theNameStaysReadable(String name, String stem) {
    assertThat(JobIds.generate(name, new Random(0)).value()).matches(stem + "-[a-z0-9]{5}");
  }
}
