package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the module declarations of the packaged jars. */
class ModulesIT {
  private final List<ModuleReference> ours =
      ModuleFinder.of(Product.INSTALLED.resolve("lib")).findAll().stream()
          .filter(module -> module.descriptor().name().startsWith("dev.taorun."))
          .toList();

  @Test
  void everyModuleIsNamedAndOnlyThoseWithAnApiExport() {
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
            "dev.taorun",
            "dev.taorun.model",
            "dev.taorun.spi",
            "dev.taorun.http",
            "dev.taorun.kubeflow",
            "dev.taorun.workflow");
  }

  @Test
  void onlyTheFrontEndsRequireAnyOfOursButCore() {
    assertThat(
            ours.stream()
                .filter(module -> !module.descriptor().name().matches("dev.taorun.(cli|http)"))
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

  @Test
  void onTheModulePathAPluginKeepsItsOwnVersionOfOneOfOurLibraries(@TempDir Path home) {
    User user = User.at(home).with("LIB", Product.INSTALLED.resolve("lib").toString());
    user.write(
        "Gson.java",
        "package com.google.gson; public class Gson { public static String own() { return \"own-gson\"; } }");
    user.write(
        "Policy.java",
        """
        import dev.taorun.model.*;
        public class Policy implements dev.taorun.spi.JobPolicy {
          public String id() { return com.google.gson.Gson.own(); }
          public JobSpec apply(JobSpec job, Caller who) { return job; }
        }""");
    user.write("classes/META-INF/services/dev.taorun.spi.JobPolicy", "Policy");
    Run plugins =
        user.bash(
            """
        PATH=$JAVA_HOME/bin:$PATH
        javac -cp "$LIB"/taorun-core* -d classes *.java; mkdir -p .taorun/plugins/a; jar cf .taorun/plugins/a/a.jar -C classes .
        java -p "$LIB" -m dev.taorun.cli/dev.taorun.cli.Main plugins""");
    assertThat(plugins.ok().out()).containsPattern("own-gson +policy");
  }
}
