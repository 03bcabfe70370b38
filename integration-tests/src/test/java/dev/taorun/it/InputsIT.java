package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputsIT extends WithBucket {
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void dataGoesInAndEachRanksResultsComeOut(int nodes) {
    user = user.packaged();
    String id =
        user.submit(
            job(
                """
            num_nodes: %d
            inputs: {/data/train.json: "%s"}
            outputs: [/results/, /models/net.onnx]
            command: |
              echo $(cat /data/train.json) $NODE_RANK >/results/model.pth
              echo exported >/models/draft && mv /models/draft /models/net.onnx
            """
                    .formatted(nodes, put(uri("train.json"), "samples"))));

    assertThat(user.taorun("wait", id, "-o", "json").ok().json().path("results_dir").asText() + "/")
        .isEqualTo(result(id, ""));

    assertThat(get(result(id, "results/model.pth"))).isEqualTo("samples 0\n");
    Path folder = download(id);
    assertThat(folder.resolve("net.onnx")).hasContent("exported");
    assertThat(folder.resolve((nodes == 1 ? "" : "rank-1/") + "results/model.pth"))
        .hasContent("samples " + (nodes - 1));
    JsonNode results = user.taorun("results", id, "-o", "json").ok().json();
    assertThat(results).hasSize(2 * nodes);
    assertThat(results.get(0).toString())
        .isEqualTo(
            "{\"path\":\"net.onnx\",\"uri\":\""
                + result(id, "net.onnx")
                + "\",\"size\":9,\"checkpoint\":true,\"deleted\":false}");
    assertThat(user.taorun("download", id, folder.toString()).ok().err())
        .contains("Skipped " + 2 * nodes + " of " + 2 * nodes);
  }

  /**
   * The keys include spaces, percent signs, non-ASCII names, a folder marker and a sibling with the
   * same prefix, and they fill several pages of a listing. The runner's image has no locale to help
   * with the names.
   */
  @Tag("slow")
  @Test
  void thousandsOfOddKeysMakeTheRoundTrip() {
    user = user.packaged();
    Map<String, String> files =
        new HashMap<>(
            Map.of(
                "day 1/a+b 50%.png",
                "png", "图像/猫.jpg", "jpg", "q?x#y&z", "query", "empty", "", "set/x.jpg", "x"));
    IntStream.range(files.size(), 2500).forEach(n -> files.put("many/" + n, "content " + n));
    Parallel.forEach(
        List.copyOf(files.keySet()), 8, name -> put(uri("cats/" + name), files.get(name)));
    put(uri("cats/marker/"), "");
    put(uri("cats-old/stale"), "stale");

    String id =
        user.submit(
            job(
                "inputs: {/data: '%s'}\noutputs: [/results/]\ncommand: test -d /data/marker && cp -r /data/. /results"
                    .formatted(uri("cats"))));
    user.taorun("wait", id).ok();

    Path folder = download(id).resolve("results");
    assertThat(sizes(result(id, "results/"))).containsOnlyKeys(files.keySet());
    files.forEach(
        (name, content) ->
            assertThat(folder.resolve(name)).binaryContent().isEqualTo(content.getBytes(UTF_8)));
    assertThat(user.taorun("logs", id).ok().out())
        .contains("inputs are ready: 2500 files, 28.2 KiB");
  }

  @Test
  void aUserOtherThanRootCanUseEverythingAndNothingOfTheImageIsHidden() {
    user.write(
        "code/run.sh",
        "set -e; id -u; cat /etc/one.conf /data/set/a relative.txt; test -s /etc/passwd; touch new /data/set/new; umask 077; mkdir /results/private; echo mine >/results/private/file");
    put(uri("set/a"), "a\n");
    String one = put(uri("one.conf"), "one\n");

    Run run =
        user.taorun(
                "run",
                job(
                    """
            image: %s
            workdir: code
            inputs: {/etc/one.conf: "%s", /data/set/: "%s", relative.txt: "%2$s"}
            outputs: {/results/: "%s"}
            command: bash run.sh
            """
                        .formatted(
                            cluster.image(TestCluster.Image.NONROOT),
                            one,
                            uri("set/"),
                            uri("chosen"))))
            .ok();

    assertThat(run.lines()).containsSequence("one", "a", "one").doesNotContain("0");
    assertThat(get(uri("chosen/private/file"))).isEqualTo("mine\n");
  }

  @Tag("slow")
  @Test
  void aLargeWorkdirIsStoredOnceAndASmallOneNeedsNoStore() throws IOException {
    user = user.packaged();
    Path script =
        Path.of(user.write("code/run.sh", "echo *; echo changed >>run.sh; readlink 链; exit"));
    script.toFile().setExecutable(true);
    user.write("code/.gitignore", "*.pth");
    user.write("code/ignored.pth", "x".repeat(2_000_000));
    Files.createSymbolicLink(script.resolveSibling("链"), Path.of("run.sh"));
    String file = job("workdir: code\ncommand: ./run.sh");
    User withoutStore =
        user.without("ACCESS_KEY", "SECRET_KEY", "S3_BUCKET_NAME", "S3_ENDPOINT_URL");

    assertThat(withoutStore.taorun("run", file).ok().lines()).containsExactly("run.sh 链", "run.sh");

    user.write("code/big", "x".repeat(2_000_000));
    assertThat(withoutStore.taorun("run", file).exits(2).err())
        .contains("workdir", "S3_BUCKET_NAME");
    for (int run = 0; run < 2; run++) {
      assertThat(
              user.with("TAORUN_RESULTS_ROOT", uri("root")).taorun("run", file).ok().commandLines())
          .containsExactly("big run.sh 链", "run.sh");
    }
    assertThat(sizes(uri("root/.taorun/blobs/"))).as("the workdir and the runner").hasSize(2);
  }

  @Tag("slow")
  @Test
  void aDdpJobTrainsOnStoredDataAndItsCheckpointLoads() {
    String torch = cluster.image(TestCluster.Image.TORCH);
    put(
        uri("train.csv"),
        IntStream.range(0, 64)
            .mapToObj(n -> "%d,%d,1,0,%d\n".formatted(n % 2, n % 3, n % 2 + n % 3))
            .collect(joining()));

    String id =
        user.submit(
            Product.example("ddp-s3.yaml"),
            "--image",
            torch,
            "--gpus",
            "1",
            "--set",
            "inputs./data/train.csv=" + uri("train.csv"));
    user.taorun("wait", id).ok();

    Matcher trained =
        Pattern.compile("weights (\\w{16})").matcher(user.taorun("logs", id).ok().out());
    assertThat(trained.find()).isTrue();
    String digest =
        "import hashlib, torch; print(hashlib.sha256(b''.join(t.numpy().tobytes() for t in torch.load('model.pth').values())).hexdigest())";
    Run load =
        user.taorun(
            "run",
            "--image",
            torch,
            "--gpus",
            "0",
            "--set",
            "workdir=" + download(id).resolve("results"),
            "--",
            "python",
            "-c",
            digest);
    assertThat(load.ok().out()).startsWith(trained.group(1));
  }

  /**
   * A namespace with a quota refuses any container that states no resources, so the runner must
   * state its own.
   */
  @Test
  void theRunnerPassesAQuota() {
    quota("{requests.cpu: 4, limits.cpu: 4, requests.memory: 4Gi, limits.memory: 4Gi}");

    user.taorun("run", job("keep_logs: true\ncpu: 100m\nmemory: 64Mi\ncommand: 'true'")).ok();

    user.awaitMessage(
        user.submit(job("keep_logs: true\ncommand: 'true'")), "must specify limits.cpu for: main");
  }
}
