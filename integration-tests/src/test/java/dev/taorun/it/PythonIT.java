package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.WithBucket;
import dev.taorun.spi.Bash;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The Python package on the cluster. Its own tests, in {@code python/tests}, use the local
 * platform.
 */
class PythonIT extends WithBucket {
  @Tag("slow")
  @Test
  void aScriptForNvidiasSdkRunsWithOnlyItsImportsChanged() {
    String script =
        Product.PROJECT.resolve("integration-tests/src/test/resources/sdk/two_nodes.py").toString();
    JsonNode seen =
        user.with("PYTHONPATH", Product.PROJECT.resolve("python/src").toString())
            .bash(
                "python3 -B "
                    + Bash.words(List.of(script, base, put(uri("rows.txt"), "seven rows"))))
            .ok()
            .json();

    JsonNode good = seen.path("good");
    assertThat(good.path("status").asText()).isEqualTo("Complete");
    assertThat(good.path("logs").asText())
        .containsSubsequence("node 0 of 2 read seven rows", "node 1 of 2 read seven rows");
    assertThat(good.path("replicas").findValuesAsText("phase"))
        .containsExactly("Succeeded", "Succeeded");
    assertThat(good.path("analysis").isNull()).isTrue();
    assertThat(get(good.path("results_dir").asText() + "/results/model.pth"))
        .isEqualTo("seven rows");
    assertThat(seen.at("/bad/status").asText()).isEqualTo("Error");
    assertThat(seen.at("/bad/analysis/err_class").asText()).isEqualTo("ERR_PROGRAM");
    assertThat(seen.at("/bad/analysis/suggestion").asText()).contains("smaller batch");
  }
}
