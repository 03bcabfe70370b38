package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.StorageException;
import dev.taorun.runner.attempts.Board;
import dev.taorun.runner.attempts.Member;
import dev.taorun.runner.attempts.Phase;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseTest {
  private static final Member ME = member(0, 1, Phase.RUNNING);
  private static final Member PEER = member(1, 1, Phase.RUNNING);

  private final FakeClock clock = new FakeClock();
  private final FaultyStore store = new FaultyStore(clock);
  private final Board board = new Board(store.asStores(), FaultyStore.ROOT.resolve("members/"));
  private final Lease lease = new Lease(board, clock);

  private enum State {
    HELD,
    EXPIRED,
    REVOKED
  }

  private static Member member(int rank, int attempt, Phase phase) {
    return new Member(rank, "life", "", "", attempt, phase, "");
  }

  private State state() {
    try {
      lease.require();
      return State.HELD;
    } catch (StorageException e) {
      return e.isUnreachable() ? State.EXPIRED : State.REVOKED;
    }
  }

  @Test
  void aRankMayNotWriteBeforeItsFirstHeartbeat() {
    assertThat(state()).isEqualTo(State.EXPIRED);
  }

  @Test
  void itExpiresAfterFortyFiveSecondsWhichIsBeforeThePeersGiveUp() {
    lease.renew(ME);
    clock.advance(44);
    assertThat(state()).isEqualTo(State.HELD);

    clock.advance(1);
    assertThat(state()).isEqualTo(State.EXPIRED);
    board.publish(PEER);
    assertThat(board.read(PEER, true).silent()).isEmpty();
  }

  @Test
  void aSlowHeartbeatCountsFromWhenItWasSent() {
    store.before("write", () -> clock.advance(45));

    lease.renew(ME);

    assertThat(state()).isEqualTo(State.EXPIRED);
  }

  @Test
  void aReadWithoutAHeartbeatDoesNotExtendIt() {
    lease.renew(ME);
    clock.advance(4);
    lease.renew(ME);
    clock.advance(41);

    assertThat(state()).isEqualTo(State.EXPIRED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"write", "list"})
  void itComesBackOnlyAfterBothAHeartbeatAndARead(String failing) {
    lease.renew(ME);
    clock.advance(100);
    store.cutOff(failing);
    assertThatThrownBy(() -> lease.renew(ME)).isInstanceOf(StorageException.class);
    assertThat(state()).isEqualTo(State.EXPIRED);

    store.heal();
    lease.renew(ME);
    assertThat(state()).isEqualTo(State.HELD);
  }

  @Test
  void aNewerAttemptRevokesItForGood() {
    lease.renew(ME);
    board.publish(member(1, 2, Phase.JOINED));
    lease.renew(ME);
    assertThat(state()).isEqualTo(State.REVOKED);

    lease.renew(member(0, 1, Phase.DISRUPTED));
    assertThat(state()).isEqualTo(State.REVOKED);
  }

  @Test
  void aReplacementThatWaitsToJoinALaterAttemptIsNotRevoked() {
    board.publish(member(1, 2, Phase.JOINED));

    lease.renew(member(0, 0, Phase.STANDBY));
    lease.renew(member(0, 2, Phase.JOINED));

    assertThat(state()).isEqualTo(State.HELD);
  }

  @Test
  void anUnchangedRecordIsWrittenEveryFiveSecondsAndAChangeAtOnce() {
    List<Long> writes = new ArrayList<>();
    store.before("write", () -> writes.add(clock.seconds()));
    for (int second = 0; second < 12; second++) {
      lease.renew(ME);
      clock.advance(1);
    }
    lease.renew(member(0, 1, Phase.FAILED));

    assertThat(writes).containsExactly(0L, 5L, 10L, 12L);
  }

  @Test
  void aPhaseCountsAsPublishedOnlyOnceItIsStored() {
    lease.renew(ME);
    store.cutOff("write");

    assertThatThrownBy(() -> lease.renew(member(0, 1, Phase.COMPLETE)))
        .isInstanceOf(StorageException.class);

    assertThat(lease.publishedPhase()).isEqualTo(Phase.RUNNING);
  }

  @Test
  void afterAnOutageThePeersGetFortySecondsToBeHeardAgain() {
    board.publish(PEER);
    lease.renew(ME);
    clock.advance(300);

    for (int beat = 0; beat < 8; beat++) {
      assertThat(lease.renew(ME).silent()).isEmpty();
      clock.advance(5);
    }
    assertThat(lease.renew(ME).silent()).containsExactly(PEER);
  }
}
