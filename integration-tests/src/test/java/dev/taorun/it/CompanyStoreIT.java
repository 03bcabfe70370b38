package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.ScriptCluster;
import dev.taorun.it.harness.User;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A real MinIO with TLS from a private authority and SSE-KMS, behind a real proxy that wants a
 * password. Neither the client nor a pod has any other route to it.
 */
class CompanyStoreIT extends OnCluster {
  private static final String JOB =
      """
      num_nodes: 2
      retries: 1
      inputs: {/data: s3://company/set}
      outputs: [/results/]
      results_root: s3://company/results
      sync_interval: 1s
      command: |
        echo "attempt $TAORUN_ATTEMPT read $(cat /data/note.txt), proxy=${HTTPS_PROXY:-none}"
        grep -c BEGIN "$TAORUN_CA_BUNDLE"
        if [ $TAORUN_ATTEMPT = 1 ]; then
          [ $NODE_RANK = 1 ] || cp /data/big.dat /results/
          echo "rank $NODE_RANK" >/results/note-$NODE_RANK.txt
          echo saved; sleep 600
        fi
        cmp /data/big.dat /results/big.dat && echo restored $(cat /results/note-*.txt)
      """;

  private final Properties walled = new Properties();

  @BeforeEach
  void startStore() throws IOException {
    assumeScriptCluster();
    walled.load(new StringReader(ScriptCluster.script("start", "walled").ok().out()));
  }

  @AfterEach
  void stopStore() {
    if (!walled.isEmpty()) {
      ScriptCluster.script("stop", "walled").ok();
    }
  }

  @Tag("slow")
  @Test
  void aTwoNodeJobReadsWritesAndRetriesThroughTheProxy() throws IOException {
    // The file is large enough to be uploaded in parts and downloaded in ranges. It is not named
    // like a dump, which would count as half-written if the eviction came just after the copy.
    byte[] big = new byte[33 << 20];
    new Random(1).nextBytes(big);
    Path set = Path.of(user.write("set/note.txt", "samples")).getParent();
    Files.write(set.resolve("big.dat"), big);
    ScriptCluster.script("walled-s3", "cp", set + "/", "s3://company/set/").ok();
    user.write(
        ".aws/config",
        "[profile company]\nendpoint_url = %s\naws_access_key_id = %s\naws_secret_access_key = %s\n"
            .formatted(walled.get("ENDPOINT"), walled.get("ACCESS_KEY"), walled.get("SECRET_KEY")));
    String proxy = walled.getProperty("PROXY");
    User untrusting =
        user.without("ACCESS_KEY", "SECRET_KEY", "S3_ENDPOINT_URL", "S3_BUCKET_NAME")
            .with(Map.of("AWS_PROFILE", "company", "HTTPS_PROXY", proxy));
    user = untrusting.with("AWS_CA_BUNDLE", walled.getProperty("CA"));
    String file = job(JOB);
    assertThat(untrusting.taorun("submit", file).exits(3).err())
        .contains("certificate is not trusted", "AWS_CA_BUNDLE");
    assertThat(
            user.with("HTTPS_PROXY", proxy.replace("test-", "wrong-"))
                .taorun("submit", file)
                .exits(3)
                .err())
        .contains("HTTPS_PROXY")
        .doesNotContain("proxy-password");

    String id = user.submit(file);
    Patiently.until(
        () ->
            assertThat(kubectl("logs", "-l", "job-name=" + id, "-c", "main").lines())
                .filteredOn("saved"::equals)
                .hasSize(2));
    Set<String> addresses = new HashSet<>(podAddresses());
    evictPod(kubectl("get", "pods", "-o", "jsonpath={.items[1].metadata.name}").ok().out());
    JsonNode status = user.taorun("wait", id, "-o", "json").json();
    addresses.addAll(podAddresses());

    String log = user.taorun("logs", id).ok().out();
    assertThat(status.path("status").asText()).as("%s", log).isEqualTo("Complete");
    assertThat(status.path("attempt").asInt()).isEqualTo(2);
    assertThat(log)
        .contains("attempt 2 read samples, proxy=none", "[rank 0] 1\n")
        .contains("[rank 0] restored rank 0 rank 1", "[rank 1] restored rank 0 rank 1");
    untrusting.with("SSL_CERT_FILE", walled.getProperty("CA")).taorun("download", id, "out").ok();
    assertThat(user.home().resolve("out/results/big.dat")).hasBinaryContent(big);
    assertThat(
            ScriptCluster.script(
                    "walled-s3", "head", "s3://company/results/" + id + "/results/big.dat")
                .ok()
                .out())
        .contains("aws:kms");
    assertThat(addresses).hasSizeGreaterThan(1);
    assertThat(Path.of(walled.getProperty("PROXY_LOG")))
        .content()
        .contains(addresses.stream().map(address -> ": " + address + "\n").toList());
    assertThat(
            kubectl("get", "jobs,pods,configmaps", "-o", "yaml").ok().out() + user.history() + log)
        .doesNotContain("proxy-password");
  }

  private List<String> podAddresses() {
    return kubectl("get", "pods", "-o", "jsonpath={range .items[*]}{.status.podIP}{\"\\n\"}{end}")
        .ok()
        .lines()
        .stream()
        .filter(address -> !address.isEmpty())
        .toList();
  }
}
