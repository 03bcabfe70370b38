package dev.taorun.internal.jobfile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.internal.text.Fields;
import dev.taorun.spi.Values;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobSchemaTest {
  @Test
  void itHasExactlyTheKeysThatAreRead() {
    assertThat(
            Values.mapping(Fields.of(JobSchema.of(List.of())).get("properties")).entries().keySet())
        .isEqualTo(JobReader.knownKeys());
  }
}
