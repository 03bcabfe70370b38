package dev.taorun.internal.outcome;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Reason;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StatusesTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private static RankObservation.Builder waiting(int rank) {
    return RankObservation.builder(rank, "pod-" + rank).active(true);
  }

  private static RankObservation.Builder running(int rank) {
    return waiting(rank).startedAt(START);
  }

  private static RankObservation.Builder exited(int rank, int code, int second) {
    return running(rank).exitCode(code).finishedAt(START.plusSeconds(second)).active(false);
  }

  private static Observation jobOf(int nodes, RankObservation.Builder... ranks) {
    Observation.Builder job = Observation.builder(new JobId("job"), nodes, START);
    Stream.of(ranks).map(RankObservation.Builder::build).forEach(job::rank);
    return job.build();
  }

  private static JobStatus statusOf(int nodes, RankObservation.Builder... ranks) {
    return Statuses.of(jobOf(nodes, ranks));
  }

  @Test
  void pendingUntilEveryRankHasStarted() {
    Reason full = new Reason("Unschedulable", "Insufficient nvidia.com/gpu");

    JobStatus status =
        statusOf(
            5,
            running(0),
            waiting(1).waitingFor(full),
            waiting(2).waitingFor(full),
            waiting(4).waitingFor(full));

    assertThat(status.state()).isEqualTo(JobState.PENDING);
    assertThat(status.message())
        .isEqualTo(
            "1 of 5 ranks have started. Ranks 1-2, 4: Unschedulable: Insufficient nvidia.com/gpu; Rank 3: starting");
    assertThat(status.startedAt()).isEmpty();
  }

  @Test
  void completeOnlyWhenEveryRankExitedZero() {
    assertThat(statusOf(2, exited(0, 0, 1)).state()).isEqualTo(JobState.PENDING);
    assertThat(statusOf(2, exited(0, 0, 1), running(1)).state()).isEqualTo(JobState.RUNNING);
    assertThat(statusOf(2, exited(0, 0, 1), exited(1, 0, 7)).finishedAt())
        .contains(START.plusSeconds(7));
    assertThat(statusOf(1, exited(0, 0, 1).failure(new Reason("Evicted", ""))).state())
        .isEqualTo(JobState.ERROR);
  }

  @Test
  void aCulpritIsAwaitedOnlyWhileItsEndCanStillShow() {
    RankObservation.Builder halted = exited(0, 143, 1).stopRequested(true);
    Reason silent = new Reason("NodeNotReady", "");

    assertThat(Ranks.awaitsCulprit(jobOf(2, halted, running(1)))).isTrue();
    assertThat(Ranks.awaitsCulprit(jobOf(3, halted, exited(1, 7, 2), running(2)))).isFalse();
    assertThat(Ranks.awaitsCulprit(jobOf(2, halted, running(1).lostContact(silent)))).isFalse();
    assertThat(Ranks.awaitsCulprit(jobOf(2, halted, waiting(1)))).isFalse();
    assertThat(Ranks.awaitsCulprit(jobOf(2, exited(0, 0, 1), running(1)))).isFalse();
  }

  @Test
  void theFirstRankToFailByItselfIsNamed() {
    JobStatus status =
        statusOf(3, exited(0, 143, 1).stopRequested(true), exited(1, 1, 3), exited(2, 5, 2));

    assertThat(status.message()).isEqualTo("Rank 2 exited with code 5");
  }
}
