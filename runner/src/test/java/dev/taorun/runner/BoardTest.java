package dev.taorun.runner;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.model.Location;
import dev.taorun.runner.attempts.Board;
import dev.taorun.runner.attempts.Facts;
import dev.taorun.runner.attempts.Member;
import dev.taorun.runner.attempts.Phase;
import dev.taorun.runner.attempts.Protocol;
import dev.taorun.runner.attempts.Roster;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
  void aRecordIsFetchedAgainOnlyAfterItsStateHasChanged() {
    Member ready = member(1, "b", Phase.READY);
    board.publish(ready);
    look();
    board.publish(ready);
    store.takeRequests();
    look();
    assertThat(store.takeRequests()).noneMatch(request -> request.startsWith("read"));

    Member failed = member(1, "b", Phase.FAILED);
    board.publish(failed);
    assertThat(look().members()).containsExactlyInAnyOrder(ME, failed);
  }

  /** Under SSE-KMS each write gives a new ETag, and a read that names the old one is refused. */
  @Test
  void aHeartbeatBetweenTheListingAndTheReadDoesNoHarm() {
    Board peers = new Board(store.asStores(), FOLDER);
    Member ready = member(1, "b", Phase.READY);
    peers.publish(ready);
    store.before("read", () -> peers.publish(ready));

    assertThat(look().members()).containsExactly(ME, ready);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 16, 128})
  void theRequestsOfOneRankDoNotGrowWithTheNumberOfRanks(int ranks) {
    Board peers = new Board(store.asStores(), FOLDER);
    List<String> requests = new ArrayList<>();
    for (Phase phase : List.of(Phase.READY, Phase.RUNNING, Phase.RUNNING, Phase.SUCCEEDED)) {
      IntStream.range(1, ranks).forEach(rank -> peers.publish(member(rank, "b", phase)));
      store.takeRequests();
      assertThat(look().members()).hasSize(ranks);
      requests.addAll(store.takeRequests());
    }

    assertThat(requests).filteredOn(request -> request.startsWith("list")).hasSize(4);
    assertThat(requests).filteredOn(request -> request.startsWith("read")).hasSize(2);
  }

  @Test
  void theProtocolDecidesAndQuotesAsIfEveryRecordHadBeenFetched() {
    Random random = new Random(1);
    Protocol protocol = new Protocol(12, 3);
    for (int round = 0; round < 500; round++) {
      FaultyStore fresh = new FaultyStore(clock);
      Board shared = new Board(fresh.asStores(), FOLDER);
      List<Phase> phases =
          random.ints(3, 0, Phase.values().length).mapToObj(n -> Phase.values()[n]).toList();
      List<Member> all =
          IntStream.range(0, 10)
              .mapToObj(
                  rank ->
                      new Member(
                          rank,
                          "a",
                          "node-" + rank,
                          "10.0.0." + rank,
                          1 + random.nextInt(8) / 7,
                          phases.get(random.nextInt(3)),
                          "note " + rank))
              .toList();
      Member me = all.get(random.nextInt(all.size()));
      Set<Member> silent =
          all.stream().filter(one -> !one.equals(me) && random.nextInt(9) == 0).collect(toSet());
      all.forEach(shared::publish);
      clock.advance(61);
      all.stream().filter(one -> !silent.contains(one)).forEach(shared::publish);
      Facts facts = new Facts(true, true, false, Optional.empty());
      Roster whole = new Roster(all, silent);

      Roster read = shared.read(me, true);

      assertThat(protocol.next(me, facts, read)).isEqualTo(protocol.next(me, facts, whole));
      assertThat(read.masterOf(1)).isEqualTo(whole.masterOf(1));
    }
  }

  @Test
  void aVerdictOnAnEarlierAttemptIsStillTheNewestState() {
    Member verdict = member(1, "b", Phase.ERROR);
    board.publish(new Member(1, "b", "", "", 2, Phase.JOINED, ""));
    board.publish(verdict);

    assertThat(look().members()).containsExactly(ME, verdict);
  }

  @Test
  void oldStatesAreDeletedWithLaterHeartbeatsIfThatIsAllowed() {
    board.publish(member(0, "a", Phase.RESTORING));
    board.publish(member(0, "a", Phase.READY));
    look();
    assertThat(store.keysBelow("members/")).hasSize(3);

    look();
    store.refuse("delete");
    assertThat(look().members()).containsExactly(ME);
    assertThat(store.keysBelow("members/"))
        .containsExactlyInAnyOrder(
            "members/rank-0-a.1.READY.json",
            "members/rank-0-a.1.RUNNING.json",
            "members/rank-0-a.alive");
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
    store.put("members/rank-1-b.1.FAILED.json", "{\"format_version\": 1, \"ra");

    assertThatThrownBy(this::look)
        .isInstanceOf(TaorunException.class)
        .hasMessageContaining("rank-1-b.1.FAILED.json is damaged");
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
