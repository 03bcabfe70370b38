package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Server;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Today's build must still accept what each release read and stored, and print the same replies.
 * The product wrote the fixtures, and they are never edited. Each reply's file is named after its
 * command.
 */
class ReleasedFormatsIT extends WithBucket {
  private static final String RESULTS_ROOT = "s3://tao/released";

  static List<Path> formats() throws IOException {
    return filesIn(Product.PROJECT.resolve("integration-tests/src/test/resources/released"));
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("formats")
  void aJobFileIsStillTaken(Path format) {
    assertThat(
            user.with("NGC_KEY", "made-up")
                .taorun("submit", format.resolve("job/job.yaml").toString(), "--dry-run")
                .ok()
                .out())
        .contains(
            "kind: Job",
            "kind: PodGroup",
            "hostIPC: true",
            "num_epochs = 12",
            "node-7",
            "claimName: datasets");
  }

  @ParameterizedTest
  @MethodSource("formats")
  void theHistoryAndTheResultsGiveTheSameReplies(Path format) throws IOException {
    User veteran = withHistoryOf(format);
    storeResults(format);

    repliesAreThoseIn(format.resolve("replies/with-history"), veteran);
    repliesAreThoseIn(format.resolve("replies/without-history"), veteran.elsewhere());
    String done = filesIn(format.resolve("results")).get(0).getFileName().toString();
    veteran.elsewhere().packaged().taorun("download", done, "out").ok();
    assertThat(user.home().resolve("out/results/latest.pth"))
        .isSymbolicLink()
        .hasContent("weights");
  }

  @ParameterizedTest
  @MethodSource("formats")
  void anIdempotencyKeyStillNamesItsJob(Path format) throws IOException {
    User operator =
        withHistoryOf(format)
            .with(
                "TAORUN_API_TOKENS", user.write("tokens.yaml", "[{user: ada, token: ada-token}]"));
    try (Server server = Server.inThisJvm(operator)) {
      String job =
          server
              .as("ada")
              .with("Idempotency-Key", "first")
              .submit(Files.readString(format.resolve("request.yaml")));
      assertThat(format.resolve("home/history/" + Path.of(job).getFileName() + ".json")).exists();
    }
  }

  @ParameterizedTest
  @MethodSource("formats")
  void aLiveJobIsFoundAndCanceled(Path format) throws IOException {
    create(
        Files.readString(format.resolve("live-job.yaml"))
            .replace("namespace: default", "namespace: " + namespace));
    String id =
        user.taorun("list", "-l", "team=vision", "-o", "json").ok().json().at("/0/job_id").asText();
    user.awaitLog(id, "alive");
    assertThat(user.taorun("cancel", id, "-o", "json").ok().json().at("/0/status").asText())
        .isEqualTo("Canceled");
  }

  @Test
  void aRecordOfANewerFormatIsNamedAndLeftAlone() {
    String record = "{\"format_version\": 1000}";
    Path file = Path.of(user.write(".taorun/history/future-1.json", record));
    for (String command : List.of("status", "cancel")) {
      assertThat(user.taorun(command, "future-1").exits(3).err())
          .contains(file + " has format 1000", "Upgrade taorun");
    }
    assertThat(user.taorun("list").ok().err()).contains("has format 1000");
    assertThat(file).hasContent(record);

    String manifest = put(result(namespace, ".taorun/job.json"), record);
    assertThat(user.taorun("results", namespace).exits(4).err())
        .contains(manifest + " has format 1000");
  }

  private User withHistoryOf(Path format) {
    Child.run(
            "cp",
            "-r",
            format.resolve("home").toString(),
            user.home().resolve(".taorun").toString())
        .ok();
    return user.with("TAO_K8S_NAMESPACE", "default").with("TAORUN_RESULTS_ROOT", RESULTS_ROOT);
  }

  private void storeResults(Path format) throws IOException {
    Path results = format.resolve("results");
    try (Stream<Path> files = Files.walk(results)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        put(RESULTS_ROOT + "/" + results.relativize(file), Files.readAllBytes(file));
      }
    }
  }

  private static void repliesAreThoseIn(Path folder, User asker) throws IOException {
    assertThat(filesIn(folder)).isNotEmpty();
    for (Path reply : filesIn(folder)) {
      String name = reply.getFileName().toString();
      String command = "taorun " + name.replaceFirst("\\.\\w+$", "").replace('_', ' ');
      if (name.endsWith(".json")) {
        holdsAllOf(
            new ObjectMapper().readTree(reply.toFile()),
            asker.bash(command + " -o json").ok().json(),
            command);
      } else {
        assertThat(asker.bash(command).ok().out()).as(command).isEqualTo(Files.readString(reply));
      }
    }
  }

  /** Asserts that today's reply has everything that the old one had. It may have more keys. */
  private static void holdsAllOf(JsonNode then, JsonNode now, String path) {
    if (then.isObject()) {
      then.properties()
          .forEach(
              key -> holdsAllOf(key.getValue(), now.path(key.getKey()), path + "/" + key.getKey()));
    } else if (then.isArray()) {
      assertThat(now).as(path).hasSameSizeAs(then);
      IntStream.range(0, then.size())
          .forEach(index -> holdsAllOf(then.get(index), now.get(index), path + "/" + index));
    } else {
      assertThat(now.toString()).as(path).isEqualTo(then.toString());
    }
  }
}
