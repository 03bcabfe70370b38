package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Docs;
import dev.taorun.it.harness.Maven;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.WithBucket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Builds the two example projects on their own, against the installed artifacts, and runs them. */
class ExamplesIT extends WithBucket {
  @BeforeEach
  void useThePackagedCommand() {
    user = user.packaged();
  }

  private Path build(String example) throws IOException {
    Path project = user.home().resolve("examples/" + example);
    user.with("DISTRIBUTION", Product.INSTALLED.toString())
        .bash("cp -r \"$DISTRIBUTION/examples\" .")
        .ok();
    Maven.run(Maven.repositoryWithProduct(user.home().resolve("repository")), project, "package")
        .ok();
    return project;
  }

  @Test
  void thePluginStagesAnInputInsideAPodWithNoImageBuilt() throws IOException {
    build("plugin");
    String installation = Docs.blocks("docs/plugins.md", "sh").get(0).replaceAll("(?m)^mvn .*", "");
    assertThat(user.bash(installation).ok().out())
        .containsPattern("web +storage +1.0 .*example-plugin-1.0.jar")
        .containsPattern("jax +launcher +1.0 .* port")
        .containsPattern("team +policy");

    String url = publish("rows.csv", "a,b\n1,2\n");
    String job =
        job(
            """
        num_nodes: 2
        launcher: jax
        options: {jax: {port: 1234}}
        inputs: {/data/rows.csv: '%s'}
        command: echo $JAX_PROCESS_ID/$JAX_NUM_PROCESSES ${JAX_COORDINATOR_ADDRESS#*:} $(tail -1 /data/rows.csv)
        """
                .formatted(url));
    assertThat(user.taorun("run", job).ok().commandLines())
        .containsExactlyInAnyOrder("[rank 0] 0/2 1234 1,2", "[rank 1] 1/2 1234 1,2");

    assertThat(user.taorun("submit", job, "--dry-run").ok().err())
        .contains("The policy 'team' has set timeout");
    assertThat(user.taorun("submit", job, "--gpus", "8").exits(2).err())
        .contains("labels.team", "policy 'team'");
    assertThat(user.taorun("submit", job, "--set", "options.jax.port=0").exits(2).err())
        .contains("options.jax.port: must be a port");
  }

  @Test
  void theEmbeddingProgramRunsOnBothPathsAndExitsByItself() throws IOException {
    try (Stream<Path> jars = Files.list(build("embed").resolve("target/lib"))) {
      assertThat(jars.map(jar -> jar.getFileName().toString()))
          .contains("taorun-core-" + Product.VERSION + ".jar")
          .noneMatch(jar -> jar.matches("(aws|s3|sdk|picocli|javalin|jetty|guice).*"));
    }
    String commands = Docs.blocks("docs/java.md", "sh").get(0).replaceAll("(?m)^mvn .*", "");
    assertThat(user.with("IMAGE", base).bash(commands).ok().lines())
        .filteredOn(line -> line.matches("\\[rank (.)] rank \\1 of 2|.*Complete.*"))
        .hasSize(6);
  }
}
