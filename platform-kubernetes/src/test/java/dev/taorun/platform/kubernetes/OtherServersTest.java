package dev.taorun.platform.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.PlatformException;
import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Servers that are older or newer than the test cluster. */
class OtherServersTest {
  @TempDir Path home;
  private final FakeApiServer server = new FakeApiServer();

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void severalNodesAreRefusedBeforeKubernetes128() throws IOException {
    server.on(
        "GET /version/?",
        "{\"major\": \"1\", \"minor\": \"27+\", \"gitVersion\": \"v1.27.9-eks-5e0fdde\"}");

    try (Taorun taorun = server.facade(home, "{token: t}").build()) {
      assertThatThrownBy(
              () ->
                  taorun.submit(
                      JobSpec.builder().image("image").command("train").numNodes(2).build()))
          .isInstanceOf(PlatformException.class)
          .hasMessageContaining("needs Kubernetes 1.28 or newer, and this cluster runs 1.27");
    }
    assertThat(server.requests).allMatch(request -> request.startsWith("GET"));
  }

  /** Newer servers add fields and may send null for a list, and strict parsing fails on both. */
  @Test
  void unknownFieldsAndNullListsAreIgnored() throws IOException {
    server.on(
        "GET /jobs/job",
        """
        {"future": {}, "metadata": {"name": "job", "uid": "u", "labels": {"taorun.dev/format-version": "1"}, "annotations": null},
         "spec": {"future": [1]}, "status": {"conditions": null}}
        """);
    server.on(
        "GET /pods",
        """
        {"items": [{"metadata": {"name": "pod", "ownerReferences": [{"uid": "u", "future": 1}]}, "spec": {"containers": null},
          "status": {"phase": "Future", "futureField": 1, "conditions": [{"type": "Future", "status": "Maybe"}], "initContainerStatuses": null,
            "containerStatuses": [{"name": "main", "state": {"running": {"startedAt": "2026-01-01T00:00:00Z", "future": 1}}}]}}]}
        """);

    try (Taorun taorun = server.facade(home, "{token: t}").build()) {
      assertThat(taorun.status(new JobId("job")).state()).isEqualTo(JobState.RUNNING);
    }
  }
}
