package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Run;
import org.junit.jupiter.api.Test;

/** Makes real pods fail in each way that the failure analysis knows. */
class DyingIT extends OnCluster {
  private JsonNode analysisOf(String id) {
    user.taorun("wait", id).exits(1);
    return user.explain(id);
  }

  private static void assertIs(JsonNode analysis, String errorClass, String... texts) {
    assertThat(analysis.path("err_class").asText()).as(analysis.toString()).isEqualTo(errorClass);
    assertThat(analysis.toString()).contains(texts);
  }

  /** The advice after an out-of-memory kill must name the job's own limit. */
  @Test
  void overItsOwnMemoryLimit() {
    assertIs(
        analysisOf(
            user.submit(job("memory: 32Mi\ncommand: text=x; while :; do text=$text$text; done"))),
        "ERR_PROGRAM",
        "OOMKilled",
        "limit of 32Mi");
  }

  @Test
  void overItsOwnDiskLimit() {
    assertIs(
        analysisOf(
            user.submit(
                job("disk: 5Mi\ncommand: head -c 20000000 /dev/zero >/tmp/big; sleep 600"))),
        "ERR_PROGRAM",
        "Evicted",
        "Raise 'disk'");
  }

  /**
   * The container never starts and so has no log. The explanation must come from the pod's status.
   */
  @Test
  void anImageWithoutBash() {
    assumeScriptCluster();

    Run run = user.taorun("run", job("image: images.test/pause:1\ncommand: 'true'")).exits(1);

    assertThat(run.err()).contains("ERR_PROGRAM", "The image has no /bin/bash", "StartError");
  }

  @Test
  void aTimeoutAndBothKindsOfDeadline() {
    String sleeper = job("command: sleep 600");
    String timedOut = user.submit(sleeper, "--set", "timeout=1s");
    String onJob =
        createChanged(sleeper, "\"backoffLimit\"", "\"activeDeadlineSeconds\":5,\"backoffLimit\"");
    String onPod =
        createChanged(
            sleeper, "\"restartPolicy\"", "\"activeDeadlineSeconds\":5,\"restartPolicy\"");

    assertIs(analysisOf(timedOut), "ERR_PROGRAM", "timeout of 1s");
    assertIs(analysisOf(onJob), "ERR_PROGRAM", "DeadlineExceeded");
    assertIs(analysisOf(onPod), "ERR_PROGRAM", "DeadlineExceeded");
  }

  @Test
  void anEvictedRankIsNamedAlsoWhenItsPodIsLongGone() {
    String id = user.submit(job("num_nodes: 2\ncommand: echo training; sleep 600"));
    user.awaitLog(id, "[rank 0] training", "[rank 1] training");

    evict(id, 1);

    assertIs(analysisOf(id), "ERR_INFRA", "\"root_cause_rank\":1", "evicted");
    Patiently.until(() -> assertThat(objects()).noneMatch(name -> name.startsWith("pod/")));
    assertIs(user.elsewhere().explain(id), "ERR_INFRA", "\"root_cause_rank\":1", "evicted");
  }

  /**
   * TAO prints a start-up notice about shared memory, joins lines with carriage returns, and claims
   * success after a failure. None of that may hide the real error.
   */
  @Test
  void anEccErrorBehindCarriageReturnsAndABanner() {
    String id =
        user.submit(
            job(""),
            "--",
            """
            echo 'NOTE: The SHMEM allocation limit is set to the default of 64MB.'
            printf '\\r[1/9] 11%%\\r[rank0]: RuntimeError: CUDA error: uncorrectable ECC error encountered\\r[2/9] 22%%'
            printf '\\nTelemetry data couldn'"'"'t be sent, but the command ran successfully.\\nExecution status: FAIL\\n'
            exit 1
            """);

    JsonNode analysis = analysisOf(id);

    assertIs(analysis, "ERR_INFRA", "memory is faulty");
    assertThat(analysis.findValuesAsText("line"))
        .containsExactly("[rank0]: RuntimeError: CUDA error: uncorrectable ECC error encountered");
  }

  @Test
  void anUnknownFailureShowsItsLastLinesAndAHealthyJobNothing() {
    String failed = user.submit(job("command: echo odd words; exit 9"));
    String fine = user.submit(job("command: 'true'"));

    assertIs(analysisOf(failed), "ERR_PROGRAM", "exit-9", "odd words");
    user.taorun("wait", fine).ok();
    assertThat(user.explain(fine).isNull()).isTrue();
  }
}
