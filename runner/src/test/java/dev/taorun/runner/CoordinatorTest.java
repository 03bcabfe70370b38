package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.model.LostAttempt;
import dev.taorun.runner.attempts.Board;
import dev.taorun.runner.attempts.Facts;
import dev.taorun.runner.attempts.Member;
import dev.taorun.runner.attempts.Phase;
import dev.taorun.spi.FinalReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Rank 1 of two has the real coordinator, and the test plays rank 0 by writing its record. All of
 * it runs on one thread: whenever the coordinator waits, a second goes by and both ranks take a
 * step.
 */
class CoordinatorTest {
  private static final RunnerPlan.Group GROUP = new RunnerPlan.Group(2, 2);

  private FakeJob job;
  private RankContext context;
  private Board board;
  private Coordinator coordinator;
  private Optional<Member> livingPeer = Optional.empty();
  private boolean terminated;

  @BeforeEach
  void startRunner(@TempDir Path disks) throws IOException {
    job = new FakeJob(disks).ranks(2);
    context = job.newNode(1);
    board = new Board(context.stores(), context.results().orElseThrow().members());
    coordinator = newCoordinator();
    job.clock.whileSleeping(this::step);
    Files.createFile(context.control().root().resolve("awaiting"));
  }

  private Coordinator newCoordinator() {
    return new Coordinator(context, GROUP, () -> terminated, job.clock);
  }

  private void step() {
    livingPeer.ifPresent(board::publish);
    coordinator.tryStep();
  }

  private void pass(int seconds) {
    for (int second = 0; second < seconds; second++) {
      job.clock.advance(1);
      step();
    }
  }

  /** Sets the record that rank 0 stores now and with each heartbeat. */
  private void peer(String life, int attempt, Phase phase, String note) {
    livingPeer =
        Optional.of(new Member(0, life, "node-" + life, "address-" + life, attempt, phase, note));
    board.publish(livingPeer.get());
  }

  private void peer(Phase phase, String note) {
    peer("a", 1, phase, note);
  }

  private void runFirstAttempt() throws InterruptedException {
    peer(Phase.READY, "");
    assertThat(coordinator.join()).isEqualTo(1);
    coordinator.prepareStart(
        () -> {
          throw new AssertionError("the first attempt has nothing to restore");
        });
    peer(Phase.RUNNING, "");
    pass(1);
  }

  private Path controlFile(String name) {
    return context.control().root().resolve(name);
  }

  /** This rank's records, as a peer reads them from a copy of the store. */
  private List<Member> published() {
    Member reader = Member.newcomer(2, "reader", "", "");
    FaultyStore copy = new FaultyStore(job.clock);
    job.store
        .keysBelow("job/.taorun/members/")
        .forEach(key -> copy.put(key, job.store.text(key).orElseThrow()));
    Board aside = new Board(copy.asStores(), context.results().orElseThrow().members());
    aside.publish(reader);
    return aside.read(reader, false).members().stream()
        .filter(member -> member.rank() == 1)
        .toList();
  }

  @Test
  void theCommandStartsOnlyWhenEveryRankIsReady() throws InterruptedException {
    coordinator.join();
    job.clock.whileSleeping(
        () -> {
          if (job.clock.seconds() == 30) {
            peer(Phase.READY, "");
          }
          step();
        });

    coordinator.prepareStart(() -> {});

    assertThat(job.clock.seconds()).isBetween(30L, 35L);
    assertThatCode(coordinator::requireRightToWrite).doesNotThrowAnyException();
  }

  @Test
  void aRankThatHasFinishedWaitsForItsPeerAndThenCompletes() throws InterruptedException {
    runFirstAttempt();
    job.clock.whileSleeping(
        () -> {
          if (job.clock.seconds() == 400) {
            peer(Phase.SUCCEEDED, "");
          }
          step();
        });

    assertThat(coordinator.conclude(Facts.Outcome.SUCCESS)).isFalse();

    assertThat(controlFile("verdict")).content().startsWith("complete\n");
    assertThat(published()).extracting(Member::phase).containsExactly(Phase.COMPLETE);
  }

  @Test
  void aFailureWithoutALossIsNotRetried() throws InterruptedException {
    runFirstAttempt();
    peer(Phase.SUCCEEDED, "");

    assertThat(coordinator.conclude(Facts.Outcome.FAILURE)).isFalse();

    assertThat(controlFile("verdict")).content().startsWith(FinalReport.NOT_RETRIED);
  }

  @Test
  void aPeersFailureStopsTheCommandButAllowsTheLastUpload() throws InterruptedException {
    runFirstAttempt();
    peer(Phase.FAILED, "rank 0 failed");
    pass(1);

    assertThat(controlFile("halt")).hasContent("rank 0 failed");
    assertThat(coordinator.last()).hasValue(1);
    assertThatCode(coordinator::requireRightToWrite).doesNotThrowAnyException();
    assertThat(coordinator.conclude(Facts.Outcome.STOPPED)).isFalse();
    assertThat(controlFile("verdict")).content().startsWith(FinalReport.HALTED);
  }

  @Test
  void aCrashThatFollowsADeadNodeIsRetried() throws InterruptedException {
    runFirstAttempt();
    livingPeer = Optional.empty();

    assertThat(coordinator.conclude(Facts.Outcome.FAILURE)).isTrue();

    assertThat(job.clock.seconds()).isBetween(60L, 75L);
    assertThat(controlFile("verdict"))
        .content()
        .startsWith("retry\n")
        .contains("rank 0 on node-a fell silent");
    assertThat(new Control(context.control().root(), 1).member().map(Member::attempt)).contains(2);
  }

  @Test
  void aLaterAttemptRestoresOnlyAfterTheEarlierOneHasStoppedWriting() throws InterruptedException {
    peer("a", 1, Phase.DISRUPTING, "evicted");
    peer("b", 2, Phase.JOINED, "evicted");
    List<Long> restores = new ArrayList<>();

    assertThat(coordinator.join()).isEqualTo(2);
    coordinator.prepareStart(
        () -> {
          restores.add(job.clock.seconds());
          peer("b", 2, Phase.READY, "evicted");
        });

    assertThat(restores).singleElement().satisfies(time -> assertThat(time).isGreaterThan(60));
    assertThat(controlFile("master")).hasContent("address-b");
    assertThat(new StoredJob(context.stores(), job.folder()).lostAttempts())
        .containsExactly(new LostAttempt(1, "evicted"));
  }

  @Test
  void theLossOfTheLastAttemptEndsTheJob() throws InterruptedException {
    peer("b", 2, Phase.READY, "evicted");
    coordinator.join();
    coordinator.prepareStart(() -> {});
    peer("b", 2, Phase.DISRUPTED, "evicted again");

    assertThat(coordinator.conclude(Facts.Outcome.FAILURE)).isFalse();

    assertThat(controlFile("verdict"))
        .content()
        .startsWith(FinalReport.RETRIES_USED_UP)
        .contains("evicted again");
  }

  @Test
  void aReplacementInAJobThatHasFailedNeverRunsTheCommand() throws InterruptedException {
    peer(Phase.ERROR, "rank 0 failed");

    assertThatThrownBy(coordinator::join).isInstanceOf(CancellationException.class);

    assertThat(coordinator.last()).isEmpty();
    assertThat(coordinator.conclude(Facts.Outcome.STOPPED)).isFalse();
    assertThat(controlFile("verdict")).content().startsWith(FinalReport.NOT_RUN);
  }

  @Test
  void anOutageSuspendsWritesAndCostsNoAttempt() throws InterruptedException {
    runFirstAttempt();
    livingPeer = Optional.empty();
    job.store.cutOff(".");
    pass(90);
    assertThatThrownBy(coordinator::requireRightToWrite).hasMessageContaining("heartbeat");

    job.store.heal();
    pass(10);
    peer(Phase.RUNNING, "");
    pass(60);

    assertThatCode(coordinator::requireRightToWrite).doesNotThrowAnyException();
    assertThat(controlFile("halt")).doesNotExist();
  }

  @Test
  void aRankThatWasTakenForDeadStopsAndNeverWritesAgain() throws InterruptedException {
    runFirstAttempt();
    job.clock.advance(120);
    peer("a", 2, Phase.JOINED, "rank 1 fell silent");
    pass(10);

    assertThatThrownBy(coordinator::requireRightToWrite).hasMessageContaining("new attempt");
    assertThat(controlFile("halt")).hasContent("rank 1 fell silent");
  }

  @Test
  void twoWritersForOneRankEndTheAttempt() throws InterruptedException {
    runFirstAttempt();
    board.publish(new Member(1, "twin", "", "", 1, Phase.RUNNING, ""));
    pass(1);

    assertThat(controlFile("halt")).hasContent("two pods took rank 1");
  }

  @Test
  void anEvictedRankTellsItsPeersBeforeItLeaves() throws IOException, InterruptedException {
    runFirstAttempt();
    Files.createFile(controlFile("signalled"));

    assertThat(coordinator.conclude(Facts.Outcome.STOPPED)).isFalse();

    assertThat(published()).extracting(Member::phase).containsExactly(Phase.DISRUPTED);
  }

  @Test
  void sigtermToTheRunnerAloneDoesNotCountAsALoss() throws InterruptedException {
    runFirstAttempt();
    terminated = true;
    pass(2);

    assertThat(coordinator.conclude(Facts.Outcome.FAILURE)).isFalse();

    assertThat(published()).extracting(Member::phase).containsExactly(Phase.FAILED);
  }

  @Test
  void aRestartedRunnerIsTheSameMember() throws InterruptedException {
    runFirstAttempt();
    List<Member> before = published();

    coordinator = newCoordinator();
    pass(5);

    assertThat(published()).isEqualTo(before);
    assertThat(coordinator.current()).hasValue(1);
  }

  @Test
  void aRankGivesUpOnAStoreThatStaysDownForFiveMinutes() throws InterruptedException {
    runFirstAttempt();
    livingPeer = Optional.empty();
    job.store.cutOff(".");
    job.clock.whileSleeping(
        () -> {
          job.clock.advance(9);
          step();
        });

    assertThat(coordinator.conclude(Facts.Outcome.SUCCESS)).isFalse();

    assertThat(job.clock.seconds()).isBetween(300L, 330L);
    assertThat(controlFile("verdict")).doesNotExist();
  }

  @Test
  void theSteppingLoopKeepsTheLeaseAliveWhileTheCommandRuns() throws InterruptedException {
    runFirstAttempt();
    job.clock.whileSleeping(
        () -> {
          coordinator.requireRightToWrite();
          peer(Phase.RUNNING, "");
          if (job.clock.seconds() == 120) {
            throw new CancellationException();
          }
        });

    assertThatThrownBy(coordinator::keepStepping).isInstanceOf(CancellationException.class);
  }
}
