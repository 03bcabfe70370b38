package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Public buckets and unfinished uploads in the real store, and the runner's way to a store. */
class BucketsIT extends WithBucket {
  @Test
  void aPublicBucketIsReadWithoutCredentials() {
    publish("note.txt", "for everyone");
    String file =
        job(
            "platform: local\ninputs: {note.txt: 's3://%s/note.txt'}\ncommand: cat note.txt"
                .formatted(namespace));
    User stranger = user.without("ACCESS_KEY", "SECRET_KEY", "S3_BUCKET_NAME");

    assertThat(stranger.taorun("run", file).exits(3).err()).contains("S3_ANONYMOUS_BUCKETS");
    assertThat(stranger.with("S3_ANONYMOUS_BUCKETS", namespace).taorun("run", file).ok().out())
        .contains("for everyone");
  }

  @Tag("slow")
  @Test
  void aResumeAbortsTheUploadsThatItsJobLeftUnfinished() {
    user = user.packaged();
    String id =
        user.submit(
            job(
                "platform: local\nresults_root: '%s'\noutputs: [out/]\ncommand: test -e out/a || ! touch out/a"
                    .formatted(uri("root"))));
    user.taorun("wait", id).exits(1);
    beginUpload(uri("root/" + id + "/out/big 1+1.pt"));
    beginUpload(uri("root/" + id + "-other/out/big.pt"));

    user.taorun("wait", user.taorun("resume", id).ok().out().strip()).ok();

    assertThat(unfinishedUploads()).containsExactly(uri("root/" + id + "-other/out/big.pt"));
  }

  @Test
  void theRunnerGetsTheClientsProxyUnlessThatCannotWorkOrIsOverridden() {
    User proxied =
        user.with(
            Map.of(
                "https_proxy",
                "http://proxy.test:3128",
                "NO_PROXY",
                user.environment().get("NO_PROXY") + ",.lab"));
    assertThat(runnerVariables(dryRun(proxied)))
        .containsEntry("HTTPS_PROXY", "http://proxy.test:3128")
        .hasEntrySatisfying("NO_PROXY", hosts -> assertThat(hosts).endsWith(".lab"));
    assertThat(runnerVariables(dryRun(proxied.with("TAORUN_RUNNER_PROXY", "none"))))
        .containsEntry("NO_PROXY", "*")
        .doesNotContainKey("HTTPS_PROXY");

    Run tunnelled = dryRun(user.with("HTTPS_PROXY", "localhost:3128"));
    assertThat(runnerVariables(tunnelled)).doesNotContainKeys("HTTPS_PROXY", "NO_PROXY");
    assertThat(tunnelled.err()).contains("a proxy on this machine", "TAORUN_RUNNER_PROXY");

    Run overridden =
        dryRun(
            proxied.with(
                Map.of(
                    "TAORUN_RUNNER_PROXY", "http://pod:hunter2@egress.test",
                    "TAORUN_RUNNER_NO_PROXY", ".svc")));
    assertThat(runnerVariables(overridden))
        .containsEntry("HTTPS_PROXY", "")
        .containsEntry("NO_PROXY", ".svc");
    assertThat(overridden.out() + overridden.err()).doesNotContain("hunter2");
    assertThat(dryRun(user.with("TAORUN_RUNNER_PROXY", "socks5://a")).exits(2).err())
        .contains("TAORUN_RUNNER_PROXY");
  }

  @Test
  void aJobThatCanOutliveTheRunnersUrlIsWarned() {
    User stock = user.with("TAORUN_RUNNER_IMAGE", "");
    String warning = "expires in 7 days";

    assertThat(dryRun(stock, "retries: 1").ok().err()).contains(warning);
    assertThat(dryRun(user, "retries: 1", "timeout: 200h").ok().err()).contains(warning);
    assertThat(dryRun(stock, "retries: 1", "timeout: 24h").ok().err()).doesNotContain(warning);
    assertThat(dryRun(stock, "retries: 8", "timeout: 24h").ok().err()).contains(warning);
    assertThat(dryRun(stock, "options: {kubernetes: {queue: team}}").ok().err()).contains(warning);
    assertThat(dryRun(stock).ok().err()).doesNotContain(warning);
  }

  private Run dryRun(User someone, String... keys) {
    String file = job("keep_logs: true\ncommand: 'true'\n" + String.join("\n", keys));
    return someone.taorun("submit", file, "--dry-run", "-o", "json");
  }

  /** A variable that comes from the Secret has an empty value. */
  private static Map<String, String> runnerVariables(Run dryRun) {
    Map<String, String> variables = new HashMap<>();
    for (JsonNode variable : dryRun.ok().json().findValue("initContainers").path(0).path("env")) {
      variables.put(variable.path("name").asText(), variable.path("value").asText());
    }
    return variables;
  }
}
