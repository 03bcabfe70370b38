package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.Monitor;
import dev.taorun.PlatformException;
import dev.taorun.Taorun;
import dev.taorun.it.harness.Interposer;
import dev.taorun.it.harness.Patiently;
import dev.taorun.model.Caller;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.testkit.InMemoryPlatform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests each way in which the server's monitor could miss a job's end. */
class MonitorTest {
  private static final Caller ADA = Caller.builder("ada").build();
  private static final JobSpec JOB =
      JobSpec.builder().image("image").command("train").launcher("none").build();

  private final InMemoryPlatform platform = new InMemoryPlatform();
  private final Interposer interposer = new Interposer();
  private final List<String> told = new CopyOnWriteArrayList<>();
  private final List<String> notices = new CopyOnWriteArrayList<>();
  private final Monitor.Listener listener =
      (owner, end) -> told.add(owner + " " + end.jobId() + " " + end.state());

  @TempDir Path home;
  private Taorun taorun;
  private Monitor monitor;

  @AfterEach
  void stop() {
    monitor.close();
    taorun.close();
  }

  @Test
  void aListenerAndAReceiverOfNoticesThatThrowErrorsLoseNothing() {
    AtomicBoolean broken = new AtomicBoolean(true);
    start(
        (owner, end) -> {
          if (broken.getAndSet(false)) {
            throw new NoClassDefFoundError("the listener's library");
          }
          listener.onEnd(owner, end);
        },
        notice -> {
          throw new IllegalStateException("the log is closed");
        });
    JobId id = submit();

    platform.job(id).complete();

    awaitTold(id, JobState.COMPLETE);
  }

  @Test
  void aPluginThatThrowsAnErrorDoesNotEndTheWatch() {
    start();
    JobId id = submit();
    interposer.once(
        "list",
        (arguments, real) -> {
          throw new AssertionError("a plugin's fault");
        });
    awaitNotice("a plugin's fault");

    platform.job(id).complete();

    awaitTold(id, JobState.COMPLETE);
  }

  @Test
  void anEndThatWasSeenIsKeptThoughThePlatformFailsUntilTheJobIsGone() {
    start();
    JobId id = submit();
    interposer.on(
        "secrets",
        (arguments, real) -> {
          throw new IllegalStateException("not now");
        });
    platform.job(id).print(0, "KeyError").exit(0, 3);
    awaitNotice("Cannot record " + id);

    platform.remove(id);

    awaitTold(id, JobState.ERROR);
  }

  @Test
  void aJobThatVanishesDuringAnOutageIsToldOfAfterIt() {
    start();
    JobId id = submit();
    interposer.on(
        "observe",
        (arguments, real) -> {
          throw PlatformException.unreachable("the platform is down", null);
        });
    platform.remove(id);
    awaitNotice("the platform is down");

    interposer.restore("observe");

    awaitTold(id, JobState.UNKNOWN);
  }

  @Test
  void aJobThatCameAndWentBetweenTwoLooksIsToldOf() {
    start();
    interposer.on("list", (arguments, real) -> List.of());
    interposer.once("submitUnless", (arguments, real) -> true);

    awaitTold(submit(), JobState.UNKNOWN);
  }

  @Test
  void anEndIsToldWhileTheHistoryCannotBeWrittenAndRecordedOnceItCan() throws IOException {
    start();
    JobId id = submit();
    Path lock = home.resolve("history/.lock");
    Patiently.until(() -> assertThat(monitor.isCurrent()).isTrue());
    Files.delete(lock);
    Files.createDirectory(lock);

    platform.job(id).exit(0, 3);
    awaitTold(id, JobState.ERROR);
    platform.remove(id);
    Files.delete(lock);

    Patiently.until(() -> assertThat(statusOf(id).message()).contains("code 3"));
  }

  @Test
  void oneJobThatCannotBeRecordedKeepsNoOtherFromItsTurn() throws IOException {
    List<JobId> ids;
    try (Taorun submitter = platform.facade(home).build()) {
      ids = List.of(submitter.as(ADA).submit(JOB), submitter.as(ADA).submit(JOB));
    }
    Files.writeString(home.resolve("history/" + ids.get(0) + ".json"), "damaged");
    ids.forEach(id -> platform.job(id).complete());

    start();
    awaitTold(ids.get(1), JobState.COMPLETE);
    awaitNotice(ids.get(0) + ".json is damaged");
    Files.delete(home.resolve("history/" + ids.get(0) + ".json"));

    awaitTold(ids.get(0), JobState.COMPLETE);
  }

  @Test
  void aRestartTellsWhatWasRefusedOrMissedAndNothingTwice() {
    AtomicBoolean refusing = new AtomicBoolean();
    start(
        (owner, end) -> {
          if (refusing.get()) {
            throw new IllegalStateException("the webhook is down");
          }
          listener.onEnd(owner, end);
        },
        notices::add);
    JobId taken = submit();
    JobId refused = submit();
    JobId missed = submit();
    platform.job(taken).complete();
    awaitTold(taken, JobState.COMPLETE);
    refusing.set(true);
    platform.job(refused).exit(0, 1);
    awaitNotice("the webhook is down");
    stop();
    platform.remove(refused);
    platform.remove(missed);

    start();

    awaitTold(missed, JobState.UNKNOWN);
    assertThat(told)
        .containsExactlyInAnyOrder(
            "ada " + taken + " Complete",
            "ada " + refused + " Error",
            "ada " + missed + " Unknown");
  }

  @Test
  void aJobThatIsCanceledBeforeItsCreationIsToldOfAndARepeatDoesNotStartIt() {
    start();
    interposer.once(
        "submitUnless",
        (arguments, real) -> {
          taorun.as(ADA).list(JobQuery.all()).forEach(job -> taorun.as(ADA).cancel(job.jobId()));
          return real.call();
        });

    JobId id = taorun.as(ADA).submit(JOB, "key");

    awaitTold(id, JobState.CANCELED);
    assertThat(taorun.as(ADA).submit(JOB, "key")).isEqualTo(id);
    assertThatThrownBy(() -> platform.job(id)).isInstanceOf(NoSuchElementException.class);
  }

  @Test
  void aSubmitThatNeverCreatedItsJobIsNoEnd() {
    start();
    interposer.once(
        "submitUnless",
        (arguments, real) -> {
          throw PlatformException.unanswered("silence", null);
        });
    assertThatThrownBy(this::submit).hasMessageContaining("may exist");
    interposer.once("submitUnless", (arguments, real) -> true);
    JobId lost = submit();

    awaitTold(lost, JobState.UNKNOWN);
    assertThat(told).hasSize(1);
  }

  private void start() {
    start(listener, notices::add);
  }

  private void start(Monitor.Listener onEnd, Consumer<String> onNotice) {
    taorun =
        Taorun.builder()
            .platform(interposer.around(platform))
            .environment(Map.of("TAORUN_HOME", home.toString()))
            .notices(onNotice)
            .build();
    monitor = taorun.monitor(List.of(ADA), onEnd);
  }

  private JobId submit() {
    return taorun.as(ADA).submit(JOB);
  }

  private JobStatus statusOf(JobId id) {
    return taorun.as(ADA).status(id);
  }

  private void awaitTold(JobId id, JobState state) {
    Patiently.until(() -> assertThat(told).contains("ada " + id + " " + state));
  }

  private void awaitNotice(String text) {
    Patiently.until(() -> assertThat(notices).anyMatch(notice -> notice.contains(text)));
  }
}
