package dev.taorun;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.taorun.internal.jobfile.JobWriter;
import dev.taorun.internal.protocol.JobPath;
import dev.taorun.internal.tao.SpecWriter;
import dev.taorun.internal.text.SpecMerge;
import dev.taorun.model.Durations;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Feeds mutated input to the parsers that we wrote. Each must answer or refuse, and throw nothing
 * else. This module's tests run with the deployed server's heap, so a blow-up fails too.
 */
class ParserFuzzTest {
  private static final String YAML =
      """
      name: a
      image: &image registry/a:1
      command: [python, *image, "{config_path}"]
      timeout: 1h30m
      memory: 4Gi
      env_vars: &env {A: b, TOKEN: hunter22}
      labels: {<<: *env}
      inputs: {/data: "s3://bucket/a/"}
      outputs: [/results/, a.pt]
      spec:
        train.lr: 1e-3
        list[0]: {a: "${train.lr}", b: [1, 2], c: ~}
        text: |
          one
      """;
  private static final String JSON =
      """
      {"image": "a", "command": "x", "num_nodes": 2, "outputs": {"/r/": "s3://b/k/"}, "spec": {"a.b[0]": [1.5e3, {"c": true, "d": null}]}}
      """;
  private static final List<String> PIECES =
      List.of(
          "[",
          "]",
          "{",
          "}",
          ":",
          ": ",
          ",",
          ".",
          "..",
          "/",
          "\n",
          "\n  ",
          "\t",
          "- ",
          "? ",
          "'",
          "\"",
          "\\",
          "\\0",
          "#",
          "&a ",
          "*a",
          "*env",
          "<<: ",
          "!!binary ",
          "!x ",
          "---\n",
          "%",
          "${",
          "[9999]",
          "[0]",
          "~",
          "-1",
          "1e999",
          "99999999999999999999",
          "://",
          "\u00a0",
          "\ud800",
          "\0",
          "\uFEFF");

  private final Random random = new Random(15);

  private String mutated(String sample) {
    StringBuilder text = new StringBuilder(sample);
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int at = random.nextInt(text.length() + 1);
      int end = Math.min(text.length(), at + random.nextInt(8));
      String piece =
          random.nextInt(4) == 0
              ? text.substring(at, end)
              : PIECES.get(random.nextInt(PIECES.size()));
      text.replace(
          at,
          random.nextBoolean() ? at : end,
          piece.repeat(random.nextInt(40) == 0 ? 5000 : random.nextInt(3)));
    }
    return text.toString();
  }

  private void fuzz(String sample, int rounds, Consumer<String> parser) {
    int accepted = 0;
    for (int round = 0; round < rounds; round++) {
      String text = mutated(sample);
      Throwable failure = catchThrowable(() -> parser.accept(text));
      if (failure == null) {
        accepted++;
      } else if (!(failure instanceof InvalidInputException)) {
        throw new AssertionError(
            "For " + text.substring(0, Math.min(text.length(), 1000)), failure);
      }
    }
    assertThat(accepted).isBetween(rounds / 50, rounds - 1);
  }

  private static void plan(JobFile file) {
    JobSpec job = file.interpret().job();
    JobWriter.writeWhole(job);
    SpecMerge spec = new SpecMerge("spec", Value.emptyMapping());
    job.spec().ifPresent(given -> given.entries().forEach(spec::overlay));
    SpecWriter.FORMATS.forEach(format -> SpecWriter.write(spec.result(), format));
  }

  @Test
  void theHeapIsTheServers() {
    assertThat(Runtime.getRuntime().maxMemory()).isLessThanOrEqualTo(256L << 20);
  }

  @Test
  void yamlJobFiles() {
    fuzz(YAML, 4000, text -> plan(JobFile.parseYaml(text)));
  }

  @Test
  void jsonJobFiles() {
    fuzz(JSON, 4000, text -> plan(JobFile.parseJson(text)));
  }

  @Test
  void changesToAJobFile() {
    JobFile base = JobFile.parseYaml(YAML);
    fuzz(JSON, 1000, text -> plan(base.with(JobFile.parseJson(text))));
    fuzz("spec.train.lr", 2000, key -> plan(base.with(key, mutated("[1, {a: b}]"))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1h30m", "s3://bucket/a b/c.tar.gz", "/data/a/b.pt"})
  void singleValues(String sample) {
    List<Consumer<String>> parsers = List.of(Durations::parse, Location::parse, JobPath::new);
    fuzz(
        sample,
        2000,
        text -> {
          Set<Class<?>> failures = new HashSet<>();
          for (Consumer<String> parser : parsers) {
            Throwable failure = catchThrowable(() -> parser.accept(text));
            failures.add(failure == null ? Void.class : failure.getClass());
          }
          assertThat(failures).isSubsetOf(Void.class, IllegalArgumentException.class);
          if (!failures.contains(Void.class)) {
            throw new InvalidInputException("", "none took it");
          }
        });
  }
}
