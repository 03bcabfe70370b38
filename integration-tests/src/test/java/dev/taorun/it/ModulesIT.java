package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Product;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the packaged jars declare. */
class ModulesIT {
  private final List<ModuleReference> ours =
      ModuleFinder.of(Product.INSTALLED.resolve("lib")).findAll().stream()
          .filter(module -> module.descriptor().name().startsWith("dev.taorun."))
          .toList();

  @Test
  void everyModuleIsNamedAndOnlyCoreAndTheServerExport() {
    assertThat(ours)
        .extracting(ModuleReference::descriptor)
        .hasSizeGreaterThanOrEqualTo(5)
        .noneMatch(ModuleDescriptor::isAutomatic);
    assertThat(
            ours.stream()
                .flatMap(module -> module.descriptor().exports().stream())
                .filter(export -> !export.isQualified()))
        .extracting(ModuleDescriptor.Exports::source)
        .containsExactlyInAnyOrder(
            "dev.taorun", "dev.taorun.model", "dev.taorun.spi", "dev.taorun.http");
  }

  @Test
  void modulesRequireNoneOfOursButCore() {
    assertThat(
            ours.stream()
                .filter(module -> !module.descriptor().name().equals("dev.taorun.cli"))
                .flatMap(module -> module.descriptor().requires().stream())
                .map(ModuleDescriptor.Requires::name))
        .filteredOn(name -> name.startsWith("dev.taorun."))
        .containsOnly("dev.taorun.core");
  }

  @Test
  void everyProviderIsDeclaredForTheClassPathToo() throws IOException {
    int declared = 0;
    for (ModuleReference module : ours) {
      try (ModuleReader reader = module.open()) {
        for (ModuleDescriptor.Provides provides : module.descriptor().provides()) {
          byte[] listed =
              reader.open("META-INF/services/" + provides.service()).orElseThrow().readAllBytes();
          assertThat(new String(listed, UTF_8).lines())
              .containsExactlyElementsOf(provides.providers());
          declared++;
        }
      }
    }
    assertThat(declared).isGreaterThanOrEqualTo(3);
  }
}
