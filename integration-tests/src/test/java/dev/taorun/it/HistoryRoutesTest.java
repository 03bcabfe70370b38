package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Api;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.WithFakeServer;
import dev.taorun.model.JobSpec;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests the routes that show, repeat and delete a job, on the in-memory platform and store. */
class HistoryRoutesTest extends WithFakeServer {
  @Test
  void theJobFileNamesItsSecretsAndIsFitToSubmitAgain() {
    String job = ada.submit(JOB + "env_vars: {LR: 1.10}\n" + OWN_KEY);

    JsonNode json = ada.get(job + "/job-file").is(200).json();
    String yaml = ada.with("Accept", "application/yaml").get(job + "/job-file").is(200).body();

    assertThat(json.at("/env_vars/LR").asText()).isEqualTo("1.10");
    assertThat(json.at("/secret_env/0").asText()).isEqualTo("ACCESS_KEY");
    assertThat(json + yaml).doesNotContain(ADAS_KEY);
    assertThat(ada.get(ada.submit(yaml + OWN_KEY) + "/job-file").json()).isEqualTo(json);
  }

  @Test
  void aJobWithoutOutputsRunsAgainWithChangesAndOnceForEachKey() {
    String job = ada.submit(JOB + "env_vars: {LR: '0.1', SEED: '7'}\ntimeout: 1h");
    jobAt(job).exit(0, 1);
    Api keyed = ada.with("Idempotency-Key", "once");
    String changes = "env_vars: {LR: '0.2'}\ntimeout: null";

    ada.post(job + "/rerun?dry_run=true", changes).is(200);
    String again = keyed.post(job + "/rerun", changes).is(201).location();

    JobSpec repeated = jobAt(again).launch().job();
    assertThat(repeated.envVars()).isEqualTo(Map.of("LR", "0.2", "SEED", "7"));
    assertThat(repeated.timeout()).isEmpty();
    assertThat(repeated.resumeFrom()).isEmpty();
    assertThat(keyed.post(job + "/rerun", changes).is(201).location()).isEqualTo(again);
    keyed.post(job + "/rerun", "").is(422);
    assertThat(ada.get("/v1/jobs").json()).hasSize(2);
    assertThat(audit).anyMatch(line -> line.matches(".*rerun.*\"from\": \"" + idOf(job) + "\".*"));
  }

  @Test
  void aRerunNeedsItsSecretsAgainAndKeepsToTheCallersLimits() {
    String job = ada.submit("image: any\ncommand: train --key " + ADAS_KEY + "\n" + OWN_KEY);
    String rerun = job + "/rerun";

    assertThat(ada.post(rerun, OWN_KEY).is(400).wrongFields()).containsExactly("command");
    assertThat(ada.post(rerun, "command: train").is(403).wrongFields())
        .containsExactly("secret_env");
    assertThat(ada.post(rerun, OWN_KEY + "command: train\nworkdir: .").is(403).wrongFields())
        .containsExactly("workdir");
    ada.post(rerun, OWN_KEY + "command: train").is(201);
  }

  @Test
  void aDeletionRemovesWhatItsPreviewNamesAndNothingElse() {
    String job = ada.submit(STORING_JOB);
    String model = store(job, "results/model.pth", "weights");
    String neighbours = store(job + "-2", "results/model.pth", "weights");
    ada.get(job + "/deletion?results=true").is(400);
    ada.delete(job + "?results=true").is(400);
    jobAt(job).complete();
    ada.awaitState(job, "Complete");

    JsonNode preview = ada.get(job + "/deletion?results=true").is(200).json();
    ada.delete(job + "?result=true").is(400);
    bob.delete(job + "?results=true").is(404);
    assertThat(storage.has(model)).isTrue();
    assertThat(model).startsWith(preview.path("results_dir").asText());
    assertThat(preview.path("bytes").asLong()).isGreaterThanOrEqualTo("weights".length());

    assertThat(ada.delete(job + "?results=true").is(200).json()).isEqualTo(preview);

    assertThat(storage.has(model)).isFalse();
    assertThat(storage.has(neighbours)).isTrue();
    assertThat(storage.takeKeysThatDeleted()).containsExactly(ADAS_KEY);
    ada.get(job).is(404);
    assertThat(ada.get("/v1/jobs").json()).isEmpty();
    Patiently.until(
        () -> assertThat(audited()).contains("ada delete 400", "bob delete 404", "ada delete 200"));
    assertThat(audit)
        .anyMatch(line -> line.matches(".*" + idOf(job) + ".*200,\"results\": true.*"));
  }

  @Test
  void resultsStayUnlessTheyAreAskedFor() {
    String job = ada.submit(STORING_JOB);
    String model = store(job, "results/model.pth", "weights");
    jobAt(job).complete();
    expire(job);

    JsonNode deletion = ada.delete(job).is(200).json();

    assertThat(deletion.path("results_dir").isNull()).isTrue();
    assertThat(model).startsWith(deletion.at("/kept/0").asText("nothing"));
    assertThat(storage.has(model)).isTrue();
    ada.get(job).is(404);
  }

  @Test
  void resultsAreDeletedOnlyWithTheCallersOwnKeys() {
    String job = ada.submit(STORING_JOB);
    String model = store(job, "results/model.pth", "weights");
    jobAt(job).complete();
    expire(job);
    storage.takeKeysThatDeleted();
    String deletion = job + "?results=true";

    assertThat(ada.delete(deletion).is(403).body()).contains("Taorun-Access-Key");
    ada.with("Taorun-Access-Key", "wrong").delete(deletion).is(403);
    bob.with("Taorun-Access-Key", ADAS_KEY).delete(deletion).is(404);
    assertThat(storage.has(model)).isTrue();
    ada.get(job).is(200);

    ada.with("Taorun-Access-Key", ADAS_KEY).delete(deletion).is(200);
    assertThat(storage.has(model)).isFalse();
    assertThat(storage.takeKeysThatDeleted()).containsExactly(ADAS_KEY);
  }

  @Test
  void aDeletionFreesTheIdempotencyKey() {
    Api keyed = ada.with("Idempotency-Key", "once");
    String job = keyed.submit(JOB);
    jobAt(job).complete();
    ada.awaitState(job, "Complete");

    ada.delete(job).is(200);

    ada.awaitState(keyed.submit(JOB + "gpu_count: 2"), "Pending");
  }
}
