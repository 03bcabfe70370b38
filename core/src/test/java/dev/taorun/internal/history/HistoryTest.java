package dev.taorun.internal.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.FailureAnalysis.ErrorClass;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.LogLine;
import dev.taorun.model.Replica;
import dev.taorun.model.Target;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
  private static final JobId ID = new JobId("dino-x7k2q");

  @TempDir Path home;
  private final List<String> notices = new ArrayList<>();

  private History history() {
    return new History(home, notices::add);
  }

  private static JobRecord aRecord(JobId id) {
    return JobRecord.of(id, Target.of("local"), Instant.EPOCH, 1, Map.of(), Optional.empty());
  }

  private Path store(String name, String content) throws IOException {
    return Files.writeString(
        Files.createDirectories(home.resolve("history")).resolve(name + ".json"), content);
  }

  @Test
  void formatOneOpens() throws IOException {
    store(
        ID.value(),
        """
        {"format_version": 1, "job_id": "dino-x7k2q", "platform": "kubernetes", "context": "lab", "namespace": "ml",
         "created_at": "2026-12-01T10:00:00.123Z", "num_nodes": 1, "labels": {"team": "vision"}, "cancel_requested": false,
         "spec": {"image": "pytorch", "command": "train"},
         "outcome": {"settled": true,
           "status": {"job_id": "dino-x7k2q", "status": "Error", "message": "Rank 0 exited with code 5", "labels": {}},
           "replicas": [{"rank": 0, "name": "pod", "status": {"phase": "Failed", "node": "n1", "readiness_issue": null}}]}}
        """);

    JobRecord record = history().find(ID).orElseThrow();

    assertThat(record.target())
        .isEqualTo(new Target("kubernetes", Optional.of("lab"), Optional.of("ml")));
    assertThat(record.outcome().orElseThrow().status().state()).isEqualTo(JobState.ERROR);
    assertThat(record.outcome().orElseThrow().replicas())
        .containsExactly(Replica.builder(0, "pod", Replica.Phase.FAILED).node("n1").build());
    assertThat(RecordFormat.decodeRecord(RecordFormat.encode(record))).isEqualTo(record);
  }

  @Test
  void aNewerOrDamagedRecordIsNamedAndLeftAlone() throws IOException {
    Path newer = store(ID.value(), "{\"format_version\": 2}");
    store("damaged", "{\"format_version\": 1, \"job_");
    history().create(aRecord(new JobId("fine")));

    assertThat(history().all()).hasSize(1);
    assertThat(notices).hasSize(2).anyMatch(notice -> notice.contains("damaged.json is damaged"));
    assertThatThrownBy(() -> history().update(aRecord(ID), record -> record))
        .hasMessageContaining("Upgrade taorun");
    assertThat(newer).hasContent("{\"format_version\": 2}");
  }

  @Test
  void ofManyWritersOneCreatesAndNoUpdateIsLost() {
    List<Integer> writers = IntStream.range(0, 16).boxed().toList();

    List<Boolean> created = Parallel.map(writers, 16, n -> history().create(aRecord(ID)));
    Parallel.forEach(
        writers,
        16,
        n ->
            history()
                .update(
                    aRecord(ID),
                    old ->
                        JobRecord.of(
                            ID,
                            old.target(),
                            old.createdAt(),
                            old.numNodes() + 1,
                            Map.of(),
                            Optional.empty())));

    assertThat(created).containsOnlyOnce(true);
    assertThat(history().find(ID).orElseThrow().numNodes()).isEqualTo(17);
  }

  @Test
  @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aRecordWithAnAnalysisCanBeUpdated() {
    history().create(aRecord(ID).withOutcome(analyzedFailure()));

    history().update(aRecord(ID), stored -> stored.withCancelRequested(true));

    assertThat(history().find(ID).orElseThrow().cancelRequested()).isTrue();
  }

  @Test
  void anOutcomeThatIsFoundAgainIsNotWrittenAgain() throws IOException {
    history().create(aRecord(ID).withOutcome(analyzedFailure()));
    Path file = home.resolve("history/" + ID + ".json");
    Files.setLastModifiedTime(file, FileTime.fromMillis(0));

    history().update(aRecord(ID), stored -> stored.withOutcome(analyzedFailure()));

    assertThat(Files.getLastModifiedTime(file)).isEqualTo(FileTime.fromMillis(0));
  }

  private static JobRecord.Outcome analyzedFailure() {
    FailureAnalysis analysis =
        FailureAnalysis.builder(ErrorClass.ERR_PROGRAM, "Read the log")
            .evidence(LogLine.of(0, "KeyError: 'lr'"))
            .build();
    return new JobRecord.Outcome(
        JobStatus.builder(ID, JobState.ERROR, "failed").nodes(1).build(),
        List.of(),
        Optional.of(analysis),
        false);
  }

  @Test
  void tailsExpireAfterThirtyDaysAndTheirRecordStays() throws IOException {
    JobId recent = new JobId("recent");
    List<LogTail> tails = List.of(new LogTail(0, List.of("loss 0.1"), true));
    history().update(aRecord(ID), record -> record);
    history().saveTails(ID, tails);
    history().saveTails(recent, tails);
    Path expired = age(ID + ".json", 31);
    age(recent + ".json", 29);
    age(".swept", 2);

    assertThat(history().tails(ID)).isEmpty();
    history().saveTails(new JobId("next"), tails);

    assertThat(expired).doesNotExist();
    assertThat(history().tails(recent)).isEqualTo(tails);
    assertThat(history().find(ID)).isPresent();
  }

  private Path age(String tail, int days) throws IOException {
    return Files.setLastModifiedTime(
        home.resolve("log-tails").resolve(tail),
        FileTime.from(Instant.now().minus(Duration.ofDays(days))));
  }
}
