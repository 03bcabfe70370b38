package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.JobFile;
import dev.taorun.Monitor;
import dev.taorun.Taorun;
import dev.taorun.it.harness.ApiGate;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.model.Caller;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The server's monitor must report a job's end even if the Job is deleted before the monitor next
 * reads it.
 */
class MissedEventsIT extends OnCluster {
  private static final Caller ADA = Caller.builder("ada").build();

  private final List<JobStatus> told = new CopyOnWriteArrayList<>();
  private ApiGate gate;
  private Taorun taorun;
  private Monitor monitor;

  @BeforeEach
  void startMonitor() throws IOException, GeneralSecurityException {
    gate = openGate();
    taorun =
        Taorun.builder()
            .environment(
                withKubeconfig(gate.clusterKeys(), "token: " + tokenWithRole("admin"))
                    .environment())
            .notices(notice -> {})
            .build();
    monitor = taorun.monitor(List.of(ADA), (owner, end) -> told.add(end));
  }

  @AfterEach
  void stopMonitor() throws IOException {
    if (monitor != null) {
      monitor.close();
      taorun.close();
      gate.close();
    }
  }

  @Test
  void aJobThatEndsAndGoesBetweenTwoLooksIsRecordedFromItsDeletion() {
    JobId id =
        submit(
            "command: until [ -e /tmp/go ]; do sleep 0.1; done\noptions: {kubernetes: {ttl: 1s}}");
    inContainer(id.value(), "true");
    ApiGate.Hold looks = gate.hold("GET .*");
    inContainer(id.value(), "touch /tmp/go");
    Patiently.until(() -> assertThat(objects()).isEmpty());

    looks.release();

    awaitTold(JobState.COMPLETE);
    assertThat(taorun.as(ADA).status(id).state()).isEqualTo(JobState.COMPLETE);
  }

  @Test
  void aJobThatIsDeletedWhileNoWatchIsOpenIsNoticed() throws IOException {
    JobId id = submit("command: sleep 600");
    inContainer(id.value(), "true");
    ApiGate.Hold reopening = gate.hold("WATCH .*");
    int listsBefore = lists();
    gate.cutWatches();
    // The break itself prompts a look, which must be over before the Job goes.
    reopening.awaitRequest();
    Patiently.until(() -> assertThat(lists()).isGreaterThan(listsBefore));
    kubectl("delete", "job", id.value(), "--cascade=foreground").ok();

    reopening.release();

    awaitTold(JobState.UNKNOWN);
  }

  private int lists() {
    return Collections.frequency(gate.answered(), "GET /jobs");
  }

  private JobId submit(String keys) {
    Taorun ada = taorun.as(ADA);
    return ada.submit(ada.load(JobFile.read(Path.of(job(keys)))));
  }

  private void awaitTold(JobState state) {
    Patiently.until(() -> assertThat(told).isNotEmpty());
    assertThat(told).extracting(JobStatus::state).containsExactly(state);
  }
}
