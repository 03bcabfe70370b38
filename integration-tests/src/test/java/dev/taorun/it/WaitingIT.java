package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.Taorun;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.WithBucket;
import dev.taorun.model.JobId;
import dev.taorun.spi.Parallel;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Makes real pods wait for each reason that a status can report. */
class WaitingIT extends WithBucket {
  private String readinessIssue(String id, int rank) {
    return user.taorun("replicas", id, "-o", "json")
        .ok()
        .json()
        .path(rank)
        .at("/status/readiness_issue")
        .toString();
  }

  /**
   * A user whose pull from NGC fails must be told how to log in. The image's name only resembles
   * one of NGC's, so the pull stays inside the test cluster.
   */
  @Test
  void aFailedPullFromNgcGivesTheRecipeAndNamesTheMissingSecret() {
    assumeScriptCluster();
    String id =
        user.submit(
            job(
                "image: images.test/nvcr.io/absent:1\nimage_pull_secret: absent-secret\ncommand: 'true'"));

    user.awaitMessage(id, "ImagePullBackOff", "--docker-username='$oauthtoken'", "absent-secret");

    assertThat(readinessIssue(id, 0)).containsPattern("ErrImagePull|ImagePullBackOff");
    assertThat(user.explain(id).path("err_class").asText()).isEqualTo("ERR_PROGRAM");
  }

  @Test
  void aMissingSecretIsNamed() {
    String id =
        createChanged(
            job("command: 'true'"),
            "\"env\":[",
            "\"envFrom\":[{\"secretRef\":{\"name\":\"absent\"}}],\"env\":[");

    user.awaitMessage(id, "CreateContainerConfigError", "secret \"absent\" not found");
  }

  @Test
  void anUnboundVolumeIsNamed() {
    create(
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: sets}, spec: {storageClassName: '', accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}");
    String id =
        createChanged(
            job("command: 'true'"),
            "\"volumes\":[",
            "\"volumes\":[{\"name\":\"sets\",\"persistentVolumeClaim\":{\"claimName\":\"sets\"}},");

    user.awaitMessage(id, "unbound", "PersistentVolumeClaim");
  }

  /** A Job that exceeds a quota has no pod and no condition. Only its events give the reason. */
  @Test
  void aQuotaThatLeavesNoPodIsShownLive() {
    quota("{requests.nvidia.com/gpu: 2}");

    try (Child run = user.start("run", job("gpu_count: 4\ncommand: 'true'"))) {
      Patiently.until(
          () -> assertThat(run.err()).contains("Pending", "FailedCreate", "exceeded quota"));
    }
  }

  @Test
  void anAdmissionRefusalIsShown() {
    kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted").ok();
    String id = user.submit(job("command: 'true'"));

    Patiently.until(
        () -> assertThat(readinessIssue(id, 0)).contains("FailedCreate", "violates PodSecurity"));
  }

  @Test
  void anInputThatVanishesIsTheReasonForTheFailure() {
    String input = put(uri("set.bin"), "data");
    // A quota holds the pod back until the input is gone again.
    quota("{pods: 0}");
    String id = user.submit(job("inputs: {/data/set.bin: '" + input + "'}\ncommand: 'true'"));
    delete(input);
    kubectl("delete", "quota", "quota").ok();

    user.taorun("wait", id).exits(1);

    assertThat(user.explain(id).toString())
        .contains("ERR_PROGRAM", "inputs could not be staged", input);
  }

  @Test
  void aRankThatIsStillDownloadingSaysSo() throws InterruptedException {
    Parallel.forEach(
        IntStream.range(0, 1000).boxed().toList(), 8, n -> put(uri("set/" + n), "data"));
    Set<String> issues = new HashSet<>();

    try (Taorun taorun = Taorun.builder().environment(user.environment()).build()) {
      JobId id =
          new JobId(user.submit(job("inputs: {/data: '" + uri("set") + "'}\ncommand: 'true'")));
      while (!taorun.status(id).state().hasEnded()) {
        taorun.replicas(id).get(0).readinessIssue().ifPresent(issue -> issues.add(issue.code()));
        Thread.sleep(200);
      }
    }

    assertThat(issues).contains("DownloadingInputs");
  }
}
