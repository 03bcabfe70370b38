package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ClassPreloaderTest {
  @Test
  void theListStillNamesTheRunnersClasses() {
    List<String> own =
        ClassPreloader.names().stream()
            .filter(name -> name.startsWith("dev.taorun.runner."))
            .toList();

    assertThat(own).contains(InputStager.class.getName(), OutputUploader.class.getName());
    assertThat(own)
        .filteredOn(
            name -> Runner.class.getResource("/" + name.replace('.', '/') + ".class") == null)
        .as("renew the list with cli/list-classes")
        .hasSizeLessThan(own.size() / 5);
  }
}
