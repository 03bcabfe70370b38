package dev.taorun.platform.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import dev.taorun.JobFile;
import dev.taorun.Taorun;
import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1NodeAffinity;
import io.kubernetes.client.openapi.models.V1NodeSelectorRequirement;
import io.kubernetes.client.openapi.models.V1NodeSelectorTerm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Submits to clusters with a contended quota, Kueue, Karpenter, MIG or IPv6. */
@Timeout(60)
class SubmitRulesTest {
  private static final String QUOTA_CONFLICT =
      """
      {"reason": "Conflict", "message": "Operation cannot be fulfilled on resourcequotas \\"team\\": the object has been modified"}""";
  private static final String IPV6_SERVICE = "{\"spec\": {\"ipFamilies\": [\"IPv6\"]}}";

  @TempDir Path home;

  private final FakeApiServer server = new FakeApiServer();
  private final List<V1Job> created = new CopyOnWriteArrayList<>();
  private final List<String> patches = new CopyOnWriteArrayList<>();
  private final List<String> notices = new CopyOnWriteArrayList<>();

  @BeforeEach
  void acceptJobs() {
    server.on("GET /version/?", "{\"major\": \"1\", \"minor\": \"34\"}");
    server.on("POST /(secrets|configmaps)", "{}");
    server.on("DELETE /jobs/.*", "{}");
    server.on(
        "POST /jobs",
        exchange -> {
          V1Job job = KubeJson.parse(bodyOf(exchange), V1Job.class);
          job.getMetadata().uid("u");
          created.add(job);
          FakeApiServer.reply(exchange, 201, KubeJson.toTree(job).toString());
        });
    server.on(
        "PATCH /jobs/.*",
        exchange -> {
          patches.add(bodyOf(exchange));
          FakeApiServer.reply(exchange, 200, "{}");
        });
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private static String bodyOf(HttpExchange exchange) throws IOException {
    return new String(exchange.getRequestBody().readAllBytes(), UTF_8);
  }

  private void submit(String keys) throws IOException {
    String defaults = keys.contains("gpu_count") ? "" : "gpu_count: 0\n";
    try (Taorun taorun = server.facade(home, "{token: t}").notices(notices::add).build()) {
      taorun.submit(taorun.load(JobFile.parseYaml("image: i\ncommand: c\n" + defaults + keys)));
    }
  }

  @Test
  void aCreateThatLostARaceForTheQuotaIsSentAgain() throws IOException {
    Iterator<Integer> codes = List.of(409, 409, 201).iterator();
    server.on(
        "POST /services",
        exchange -> {
          int code = codes.next();
          FakeApiServer.reply(exchange, code, code == 409 ? QUOTA_CONFLICT : "{}");
        });

    submit("num_nodes: 2");

    assertThat(codes).isExhausted();
    assertThat(patches).singleElement().asString().contains("\"suspend\":false");
  }

  @Test
  void aJobNeverStartsWithoutItsService() {
    server.on("POST /services", exchange -> FakeApiServer.reply(exchange, 409, QUOTA_CONFLICT));

    assertThatThrownBy(() -> submit("num_nodes: 2")).hasMessageContaining("resourcequotas");

    assertThat(patches).isEmpty();
    assertThat(server.requests).anyMatch(request -> request.startsWith("DELETE /jobs/"));
  }

  @Test
  void aServiceThatExistsAlreadyIsKept() throws IOException {
    server.on(
        "POST /services",
        exchange -> FakeApiServer.reply(exchange, 409, "{\"reason\": \"AlreadyExists\"}"));

    submit("num_nodes: 2");

    assertThat(server.requests).containsOnlyOnce("POST /services");
    assertThat(patches).hasSize(1);
  }

  @Test
  void aJobJoinsItsQueueOnlyWhenItIsWhole() throws IOException {
    server.on("GET .*/localqueues", "{\"items\": [{}]}");

    submit("secrets: {A: b}\noptions: {kubernetes: {queue: vision}}");

    assertThat(created.get(0).getMetadata().getLabels())
        .containsEntry("kueue.x-k8s.io/queue-name", "taorun-submit-unfinished");
    assertThat(created.get(0).getMetadata().getAnnotations())
        .containsEntry("kueue.x-k8s.io/admission-gated-by", "taorun.dev/submit");
    assertThat(patches)
        .singleElement()
        .asString()
        .contains(
            "\"kueue.x-k8s.io/queue-name\":\"vision\"",
            "\"kueue.x-k8s.io/admission-gated-by\":null")
        .doesNotContain("suspend");
  }

  @Test
  void aNodeIsAvoidedByTheHostNameThatItReallyHas() throws IOException {
    server.on(
        "GET /nodes",
        """
        {"items": [{"metadata": {"name": "gpu7.lab", "labels": {"kubernetes.io/hostname": "i-07"}}}]}""");

    submit("options: {kubernetes: {avoid_nodes: [gpu7.lab]}}");

    assertThat(
            affinity().getRequiredDuringSchedulingIgnoredDuringExecution().getNodeSelectorTerms())
        .singleElement()
        .satisfies(term -> assertAvoids(term, "gpu7.lab", "gpu7", "i-07"));
  }

  @Test
  void underKarpenterAvoidingANodeIsAPreferenceAndTheUserIsTold() throws IOException {
    server.on("GET /apis/karpenter.sh/v1/?", "{}");

    submit("options: {kubernetes: {avoid_nodes: [gpu7]}}");

    assertThat(affinity().getRequiredDuringSchedulingIgnoredDuringExecution()).isNull();
    assertThat(affinity().getPreferredDuringSchedulingIgnoredDuringExecution())
        .singleElement()
        .satisfies(preferred -> assertAvoids(preferred.getPreference(), "gpu7"));
    assertThat(notices).anyMatch(notice -> notice.contains("only a preference"));
  }

  @Test
  void capacityIsCountedInTheJobsResource() throws IOException {
    server.on(
        "GET /nodes",
        """
        {"items": [{"metadata": {"name": "a"}, "status": {"allocatable": {"nvidia.com/mig-1g.10gb": "7"}}}]}""");
    String slices = "\noptions: {kubernetes: {gpu_resource: nvidia.com/mig-1g.10gb}}";

    assertThatThrownBy(() -> submit("gpu_count: 1"))
        .hasMessageContaining("gpu_resource to one that the nodes have: nvidia.com/mig-1g.10gb");
    assertThatThrownBy(() -> submit("gpu_count: 8" + slices)).hasMessageContaining("7");
    assertThat(created).isEmpty();
    submit("gpu_count: 7" + slices);
    assertThat(created).hasSize(1);
  }

  @Test
  void withOnlyIpv6AProgramStartsAndATaoActionIsRefused() throws IOException {
    server.on("POST /services", IPV6_SERVICE);
    Files.writeString(
        Files.createDirectories(home.resolve("skills/net/references")).resolve("skill_info.yaml"),
        "network_arch: net\ncontainer_image: i\nactions: {train: {command: train}}");

    submit("num_nodes: 2");
    assertThatThrownBy(() -> submit("num_nodes: 2\naction: net/train"))
        .hasMessageContainingAll("IPv6", "--nodes 1");

    assertThat(patches).hasSize(1);
    assertThat(server.requests).anyMatch(request -> request.startsWith("DELETE /jobs/"));
  }

  private V1NodeAffinity affinity() {
    return created.get(0).getSpec().getTemplate().getSpec().getAffinity().getNodeAffinity();
  }

  private static void assertAvoids(V1NodeSelectorTerm term, String... hostNames) {
    assertThat(term.getMatchFields()).isNullOrEmpty();
    assertThat(term.getMatchExpressions())
        .containsExactly(
            new V1NodeSelectorRequirement()
                .key("kubernetes.io/hostname")
                .operator("NotIn")
                .values(List.of(hostNames)));
  }
}
