package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.model.Location;
import dev.taorun.runner.attempts.Board;
import dev.taorun.runner.attempts.Member;
import dev.taorun.runner.attempts.Phase;
import dev.taorun.runner.attempts.Roster;
import org.junit.jupiter.api.Test;

class BoardTest {
  private static final Location FOLDER = FaultyStore.ROOT.resolve("members/");
  private static final Member ME = member(0, "a", Phase.RUNNING);
  private static final Member PEER = member(1, "b", Phase.RUNNING);

  private final FakeClock clock = new FakeClock();
  private final FaultyStore store = new FaultyStore(clock);
  private final Board board = new Board(store.asStores(), FOLDER);

  private static Member member(int rank, String life, Phase phase) {
    return new Member(rank, life, "node-" + life, "10.0.0." + rank, 1, phase, "");
  }

  private Roster look() {
    board.publish(ME);
    return board.read(ME, true);
  }

  @Test
  void aPeerIsSilentAfterMoreThanSixtySecondsOnTheStoresClock() {
    board.publish(PEER);
    clock.advance(60);
    assertThat(look().silent()).isEmpty();

    clock.advance(1);
    assertThat(look().silent()).containsExactly(PEER);

    board.publish(PEER);
    assertThat(look().silent()).isEmpty();
  }

  @Test
  void aReaderWhoseOwnHeartbeatIsOldTakesNobodyForDead() {
    board.publish(PEER);
    board.publish(ME);
    clock.advance(600);

    assertThat(board.read(ME, true).silent()).isEmpty();
  }

  @Test
  void aReplacementDoesNotOverwriteTheStaleRecordOfItsRank() {
    Member replacement = member(1, "c", Phase.STANDBY);
    board.publish(PEER);
    clock.advance(61);
    board.publish(replacement);

    Roster roster = look();

    assertThat(roster.members()).containsExactlyInAnyOrder(ME, PEER, replacement);
    assertThat(roster.silent()).containsExactly(PEER);
  }

  @Test
  void aRecordIsFetchedAgainOnlyAfterItWasRewritten() {
    board.publish(PEER);
    look();
    store.takeRequests();
    look();
    assertThat(store.takeRequests()).noneMatch(request -> request.startsWith("read"));

    Member failed = member(1, "b", Phase.FAILED);
    board.publish(failed);
    assertThat(look().members()).containsExactlyInAnyOrder(ME, failed);
  }

  @Test
  void aRecordThatCannotBeFetchedFailsTheReadInsteadOfGoingStale() {
    Member failed = member(1, "b", Phase.FAILED);
    board.publish(PEER);
    look();
    board.publish(failed);
    store.cutOff("read");
    assertThatThrownBy(this::look).isInstanceOf(StorageException.class);

    store.heal();
    assertThat(look().members()).contains(failed);
  }

  @Test
  void aTornRecordFailsTheReadInsteadOfHidingItsRank() {
    store.put("members/rank-1-b.json", "{\"format_version\": 1, \"ra");

    assertThatThrownBy(this::look)
        .isInstanceOf(TaorunException.class)
        .hasMessageContaining("rank-1-b.json is damaged");
  }

  @Test
  void aListingThatLacksTheReadersOwnRecordCountsAsAnOutage() {
    board.publish(PEER);

    assertThatThrownBy(() -> board.read(ME, true))
        .isInstanceOfSatisfying(
            StorageException.class, e -> assertThat(e.isUnreachable()).isTrue());
  }

  @Test
  void aStoreWithoutModificationTimesIsRefused() {
    board.publish(ME);
    store.forgetDates();

    assertThatThrownBy(() -> board.read(ME, true)).hasMessageStartingWith("Retries need a store");
  }
}
