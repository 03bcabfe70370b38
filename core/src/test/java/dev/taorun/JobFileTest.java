package dev.taorun;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.model.Command;
import dev.taorun.model.JobSpec;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class JobFileTest {
  private static final String CLEAN =
      """
      image: pytorch
      command: [python, train.py, 1.10]
      launcher: none
      num_nodes: 4
      timeout: 1h30m
      env_vars: {COUNTRY: NO, VERSION: 1.10, MODE: 0755, RATE: 1e-4, NONE: null, EMPTY: , NAME: 猫}
      """;

  @TempDir Path folder;

  static Stream<Arguments> waysToSaveIt() {
    String json =
        """
        {"image": "pytorch", "command": ["python", "train.py", 1.10], "launcher": "none", "num_nodes": 4,
        \t"timeout": 5400, "env_vars": {"COUNTRY": "NO", "VERSION": 1.10, "MODE": "0755", "RATE": 1e-4,
        \t"NONE": "null", "EMPTY": null, "NAME": "\\u732b"}}
        """;
    return Stream.of(
        Arguments.of("clean.yaml", CLEAN.getBytes(UTF_8)),
        Arguments.of("crlf.yaml", CLEAN.replace("\n", "\r\n").getBytes(UTF_8)),
        Arguments.of("bom.yaml", ("\uFEFF" + CLEAN).getBytes(UTF_8)),
        Arguments.of("le.yaml", ("\uFEFF" + CLEAN).getBytes(StandardCharsets.UTF_16LE)),
        Arguments.of("be.yaml", CLEAN.getBytes(StandardCharsets.UTF_16)),
        Arguments.of("bare-le.yaml", CLEAN.getBytes(StandardCharsets.UTF_16LE)),
        Arguments.of("marked.YML", ("# mine\n---\n" + CLEAN + "---\n# end\n").getBytes(UTF_8)),
        Arguments.of(
            "quoted.yaml", CLEAN.replace("nodes: 4", "nodes: \"4\" # four").getBytes(UTF_8)),
        Arguments.of(
            "merged.yaml",
            CLEAN.replace("{COUNTRY: NO,", "{<<: {COUNTRY: NO, MODE: other},").getBytes(UTF_8)),
        Arguments.of("job.JSON", ("\uFEFF" + json).getBytes(UTF_8)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("waysToSaveIt")
  void everyWayToSaveItGivesTheSameJob(String name, byte[] content) throws IOException {
    JobSpec job = load(JobFile.read(Files.write(folder.resolve(name), content)));

    assertThat(job.command())
        .contains(new Command.Arguments(List.of("python", "train.py", "1.10")));
    assertThat(job.numNodes()).isEqualTo(4);
    assertThat(job.gpuCount()).isEqualTo(1);
    assertThat(job.timeout()).contains(Duration.ofMinutes(90));
    assertThat(job.envVars())
        .isEqualTo(
            Map.of(
                "COUNTRY", "NO", "VERSION", "1.10", "MODE", "0755", "RATE", "1e-4", "NONE", "null",
                "EMPTY", "", "NAME", "猫"));
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of("labels:\n\tteam: a", "job:8: a tab is used to indent"),
        Arguments.of("image: other", "job:7: the key 'image' is given twice"),
        Arguments.of("gpus: 2", "job:7: gpus: unknown key; did you mean 'gpu_count'?"),
        Arguments.of("nodes: 2", "did you mean 'num_nodes'?"),
        Arguments.of("env: {}", "did you mean 'env_vars'?"),
        Arguments.of(
            "memory: 512m",
            "job:7: memory: '512m' means thousandths of a byte; did you mean 512Mi?"),
        Arguments.of("memory: 16", "did you mean 16Gi?"),
        Arguments.of("disk: 100 GB", "did you mean 100Gi?"),
        Arguments.of("cpu: many", "job:7: cpu: must be a number of cores"),
        Arguments.of("gpu_count: 1.5", "job:7: gpu_count: must be a whole number"),
        Arguments.of("labels: [a]", "job:7: labels: must be a map"),
        Arguments.of(
            "inputs: {/data: gs://set}",
            "inputs./data: no storage backend for gs://; installed: file://"),
        Arguments.of("inputs: {/data: 'file://set'}", "must have an absolute path"),
        Arguments.of("retries: -1", "retries: must be from 0 to 100"),
        Arguments.of("inputs: {'s3://b/k': /data}", "the job's path comes first"),
        Arguments.of("outputs: [/a/out, /b/out/]", "job:7: outputs: two outputs are named 'out'"),
        Arguments.of("outputs: [/x/rank-1]", "the name 'rank-1' is reserved"),
        Arguments.of("outputs: [../up]", "without '..'"),
        Arguments.of("outputs: [/usr]", "belongs to the system"),
        Arguments.of("workdir: absent", "absent is not a folder"),
        Arguments.of(
            "platform: slurm", "job:7: platform: 'slurm' is not installed; installed: fake"),
        Arguments.of(
            "options:\n  fake:\n    patients: 1s",
            "job:9: options.fake.patients: unknown key; did you mean 'patience'?"),
        Arguments.of("options: {fake: {patience: soon}}", "options.fake.patience: must be a time"),
        Arguments.of("---\nimage: second", "job:8: a second YAML document"),
        Arguments.of("name: " + "[".repeat(1000), "Nesting Depth exceeded"),
        Arguments.of("name: &loop [*loop]", "nested more than 50 deep"),
        Arguments.of(aliasBomb(), "more than 100000 values"));
  }

  private static String aliasBomb() {
    return IntStream.rangeClosed(1, 24)
        .mapToObj(n -> "k%d: &a%d [*a%d, *a%d]\n".formatted(n, n, n - 1, n - 1))
        .collect(joining("", "k0: &a0 [x]\n", ""));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("mistakes")
  void aMistakeIsNamedWithItsLineAndFix(String addition, String expected) {
    assertThatThrownBy(() -> load(JobFile.parseYaml(CLEAN + addition)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(expected);
  }

  @Test
  void anEmptyFileIsRefused() {
    assertThatThrownBy(() -> JobFile.parseYaml("# nothing\n"))
        .hasMessageStartingWith("job:1: is empty");
  }

  @Test
  void aSyntaxErrorDoesNotQuoteASecret() {
    for (String value :
        List.of("*hunter2", "!hunter2 x", "\"hunter2", "hunter2: a: b", "@hunter2")) {
      assertThatThrownBy(() -> JobFile.parseYaml("secrets:\n  A: " + value))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageNotContaining("hunter2");
    }
    assertThatThrownBy(() -> JobFile.parseJson("{\"secrets\": {\"A\": hunter2}}"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void overridesWinAndKeepTheirText() {
    JobSpec job =
        load(
            JobFile.parseYaml(CLEAN)
                .with("num_nodes", "2")
                .with("timeout", "")
                .with("command", "[ -f x ] && [ -f y ]")
                .with("env_vars.JSON", "{\"a\": 1}")
                .with("node_selector.nvidia.com/gpu.product", "H100")
                .with("labels", "{a: b}"));

    assertThat(job.numNodes()).isEqualTo(2);
    assertThat(job.timeout()).isEmpty();
    assertThat(job.command()).contains(new Command.Script("[ -f x ] && [ -f y ]"));
    assertThat(job.envVars()).containsEntry("JSON", "{\"a\": 1}").containsEntry("COUNTRY", "NO");
    assertThat(job.nodeSelector()).isEqualTo(Map.of("nvidia.com/gpu.product", "H100"));
    assertThat(job.labels()).isEqualTo(Map.of("a", "b"));
  }

  @Test
  void aWorkdirIsRelativeToWhereItWasTyped() throws IOException {
    JobFile file =
        JobFile.read(Files.writeString(folder.resolve("job.yaml"), CLEAN + "workdir: ."));

    assertThat(load(file).workdir()).contains(folder);
    assertThat(load(file.with("workdir", "src")).workdir())
        .contains(Path.of("src").toAbsolutePath());
  }

  private JobSpec load(JobFile file) {
    return new FakePlatform().facade(folder, Map.of()).build().load(file);
  }
}
