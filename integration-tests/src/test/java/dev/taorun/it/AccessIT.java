package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.Taorun;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.User;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.LogQuery;
import dev.taorun.model.Replica;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AccessIT extends OnCluster {
  @Tag("slow")
  @Test
  void worksInsideAPodWithOnlyTheDocumentedRole() throws IOException {
    Matcher role =
        Pattern.compile("```yaml\n(apiVersion: rbac.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Product.PROJECT.resolve("docs/kubernetes.md")));
    assertThat(role.find()).isTrue();
    create(role.group(1));
    kubectl("create", "serviceaccount", "submitter").ok();
    kubectl(
            "create",
            "rolebinding",
            "submitter",
            "--role",
            "taorun",
            "--serviceaccount",
            namespace + ":submitter")
        .ok();
    kubectl(
            "run",
            "shell",
            "--image",
            cluster.image(TestCluster.Image.JRE),
            "--overrides",
            "{\"spec\":{\"serviceAccountName\":\"submitter\",\"terminationGracePeriodSeconds\":0}}",
            "--command",
            "--",
            "sleep",
            "600")
        .ok();
    kubectl("wait", "pod/shell", "--for", "condition=Ready", "--timeout", "3m").ok();
    kubectl(Product.ARCHIVE, "exec", "-i", "shell", "--", "tar", "-xzf", "-", "-C", "/tmp").ok();
    String session =
        """
        set -e; PATH=$PATH:/tmp/%s/bin
        taorun run --image %2$s --nodes 2 --gpus 0 -e A_TOKEN=abcdefgh -- 'echo rank $NODE_RANK ran'
        id=$(taorun submit --image %2$s --gpus 0 -- sleep 600)
        taorun replicas $id; taorun cancel $id; taorun list
        """
            .formatted(Product.FOLDER_NAME, base);

    Run run = kubectl("exec", "shell", "--", "bash", "-c", session).ok();

    assertThat(run.out()).contains("rank 0 ran", "rank 1 ran", "Complete", "Canceled");
  }

  @Test
  void aRefusalMidwayLeavesNothing() {
    quota("{services: 0}");

    Run run = user.taorun("submit", job("num_nodes: 2\ncommand: 'true'\nsecrets: {A: b}")).exits(3);

    assertThat(run.err()).contains("exceeded quota");
    Patiently.until(() -> assertThat(objects()).isEmpty());
    assertThat(user.history()).isEmpty();
  }

  @Test
  void theKubeconfigIsFoundInTheHomeAndTheIdAloneFindsTheJob() throws IOException {
    user.write(".kube/config", Files.readString(Path.of(cluster.environment().get("KUBECONFIG"))));
    User plain = user.without("KUBECONFIG", "TAO_K8S_NAMESPACE");

    String id = plain.submit(job("command: 'true'"), "-n", namespace);

    plain.taorun("wait", id).ok();
    assertThat(plain.with("TAO_K8S_CONTEXT", "absent").taorun("list").exits(3).err())
        .contains("the context 'absent'");
    assertThat(plain.taorun("submit", job("command: 'true'"), "-n", "absent").exits(3).err())
        .contains("Create the namespace");
  }

  @Test
  void theFacadeRunsAJob() throws InterruptedException {
    List<String> lines = new ArrayList<>();
    try (Taorun taorun = Taorun.builder().environment(user.environment()).build()) {
      JobId id =
          taorun.submit(
              JobSpec.builder()
                  .image(base)
                  .command("echo $NODE_RANK/$NNODES")
                  .numNodes(2)
                  .gpuCount(1)
                  .build());

      taorun.logs(id, LogQuery.all().withFollow(true), line -> lines.add(line.text()));

      assertThat(taorun.status(id).state()).isEqualTo(JobState.COMPLETE);
      assertThat(taorun.replicas(id))
          .extracting(Replica::phase)
          .containsOnly(Replica.Phase.SUCCEEDED)
          .hasSize(2);
      assertThat(lines).contains("0/2", "1/2");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"kubernetes", "local"})
  void aJobRunsWithEverythingOnTheModulePath(String platform) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command =
        List.of(
            java,
            "-p",
            Product.INSTALLED.resolve("lib").toString(),
            "-m",
            "dev.taorun.cli/dev.taorun.cli.Main",
            "run",
            job(
                "num_nodes: 2\nmemory: 64Mi\nkeep_logs: true\nresults_root: s3://tao/results\ncommand: echo rank $NODE_RANK ran"),
            "--platform",
            platform);

    assertThat(Child.run(user.shell(command)).ok().out()).contains("rank 0 ran", "rank 1 ran");
  }
}
