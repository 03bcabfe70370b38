package dev.taorun.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Api;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Server;
import dev.taorun.it.harness.WithServer;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Sends job files that are small, but costly or malformed, to a server with the deployed heap. */
class HostileJobsIT extends WithServer {
  private static final String DRY_RUN = "/v1/jobs?dry_run=true";
  private static final String JOB = "image: any\ncommand: cat {config_path}\n";

  private static String many(int count, String format) {
    return IntStream.range(0, count).mapToObj(format::formatted).collect(joining(","));
  }

  private Server smallServer() throws IOException {
    String deployed = Files.readString(Product.PROJECT.resolve("deploy/server.yaml"));
    String options =
        Pattern.compile("-Xmx[^}]*").matcher(deployed).results().findFirst().orElseThrow().group();
    return new Server(
        operator()
            .with("TAORUN_JAVA_OPTS", options + " -XX:TieredStopAtLevel=1")
            .start("serve", "--port", "0"));
  }

  @Tag("slow")
  @Test
  void eachLimitIsNamedAndNoMixOfRequestsEndsTheServer() throws IOException {
    String aliases = "[&s " + "a".repeat(20_000) + ", *s".repeat(15_000) + "]";
    Map<String, String> limitOfJob = new LinkedHashMap<>();
    limitOfJob.put("image: any\ncommand: " + aliases, "more than 2 MiB");
    limitOfJob.put(JOB + "spec: {a: " + aliases + "}", "more than 2 MiB");
    limitOfJob.put(JOB + "spec: {a: [" + "1,".repeat(500_000) + "]}", "more than 100000 values");
    limitOfJob.put(
        "{\"spec\": {\"" + "k".repeat(40_000) + "\": {" + many(50_000, "\"%d\":1") + "}}}",
        "more than 4 MiB");
    limitOfJob.put(JOB + "spec: {}\noutputs: [" + many(40_000, "/%d/") + "]", "the limit is 5000");
    limitOfJob.put(
        JOB + "spec: {? " + "a.".repeat(100_000) + "a : 1}", "more than 50 dotted parts");
    limitOfJob.put(JOB + "spec: {" + many(20_000, "'k%d[9999]': 1") + "}", "skip more than 20000");
    limitOfJob.put(JOB + "spec: {train: {num_gpus: 1}}\ngpu_count: 2000000000", "at most 1024");
    limitOfJob.put(JOB + "spec: " + "[".repeat(100_000), "50");
    limitOfJob.put(JOB + "spec: {}\nmemory: 1." + "1".repeat(500_000) + "Gi", "must be a size");
    limitOfJob.put(JOB + "spec: {" + many(90_000, "k%d: 1") + "}", "larger than 768 KiB");

    try (Server server = smallServer()) {
      Api ada = server.as("ada");
      Parallel.map(
          List.copyOf(limitOfJob.entrySet()),
          limitOfJob.size(),
          job ->
              assertThat(ada.post(DRY_RUN, job.getKey()).is(400).body()).contains(job.getValue()));

      ada.post(
              DRY_RUN, body("command: 'true'\noutputs: [" + many(4000, "/%d/") + "]\n" + ownKeys()))
          .is(200);
      ada.post(DRY_RUN, JOB + "spec: {" + many(20_000, "k%d: 1") + "}").is(200);
    }
  }
}
