package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.taorun.it.harness.Maven;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the files that the distribution archive holds besides the program. */
class ArchiveIT {
  @TempDir Path home;

  @Test
  void everyLibraryHasItsLicenceNamed() throws IOException {
    List<String> prefixes =
        Pattern.compile("`([\\w.-]+)`")
            .matcher(Files.readString(Product.INSTALLED.resolve("THIRD-PARTY.md")))
            .results()
            .map(name -> name.group(1))
            .toList();
    try (Stream<Path> files = Files.list(Product.INSTALLED.resolve("lib"))) {
      List<String> jars =
          files
              .map(jar -> jar.getFileName().toString())
              .filter(jar -> jar.endsWith(".jar") && !jar.startsWith("taorun-"))
              .toList();
      assertThat(jars)
          .allMatch(
              jar -> prefixes.stream().anyMatch(prefix -> jar.startsWith(prefix + "-")),
              "named in THIRD-PARTY.md");
      assertThat(prefixes)
          .allMatch(
              prefix -> jars.stream().anyMatch(jar -> jar.startsWith(prefix + "-")), "in lib");
    }
  }

  @Test
  void theBomHasEveryModuleAtThisVersion() throws IOException {
    assertThat(Product.PROJECT.resolve("bom/pom.xml"))
        .content()
        .contains("<version>" + Product.VERSION + "</version>")
        .contains(
            Maven.libraries().stream()
                .map(module -> "<artifactId>taorun-" + module + "<")
                .toList());
  }

  @Test
  void theSchemaTakesEveryExampleAndRefusesAMisspelling() throws IOException {
    JsonSchema schema =
        JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
            .getSchema(Files.readString(Product.INSTALLED.resolve("job.schema.json")));
    assertThat(Product.INSTALLED.resolve("job.schema.json"))
        .as("renew it: ./taorun schema >cli/src/dist/job.schema.json")
        .hasContent(User.at(home).packaged().taorun("schema").ok().out());
    YAMLMapper yaml = new YAMLMapper();
    try (Stream<Path> files = Files.walk(Product.INSTALLED.resolve("examples"))) {
      assertThat(files.filter(file -> file.toString().endsWith(".yaml")))
          .hasSizeGreaterThan(5)
          .allSatisfy(file -> assertThat(schema.validate(yaml.readTree(file.toFile()))).isEmpty());
    }
    assertThat(
            schema
                .validate(
                    yaml.readTree("{gpus: 1, num_nodes: 0, options: {kubernetes: {tll: 1h}}}"))
                .toString())
        .contains("gpus", "num_nodes", "tll");
  }

  @Test
  void bashCompletesCommandsAndFlags() {
    String script =
        """
        source <(taorun completion)
        offer() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$*; _complete_taorun || :; echo "${COMPREPLY[*]}"; }
        offer taorun expl
        offer taorun logs --ta
        """;
    assertThat(User.at(home).bash(script).ok().lines()).containsExactly("explain", "--tail");
  }
}
