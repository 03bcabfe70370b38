package dev.taorun.runner.attempts;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Every member's record, as one read of the store found it. The node, the address and the note are
 * certain to be there only for rank 0, and for the first member of those that share an attempt, a
 * phase and their silence. So whatever is quoted must be the first that a search finds.
 *
 * @param silent the members whose heartbeat has stopped
 */
public record Roster(List<Member> members, Set<Member> silent) {
  private static final String REGROUPING = "a rank arrived just as the others began";

  int newestAttempt() {
    return members.stream().mapToInt(Member::attempt).max().orElse(0);
  }

  Stream<Member> in(int attempt) {
    return members.stream().filter(member -> member.attempt() == attempt);
  }

  Optional<Member> anyIn(int attempt, Phase... phases) {
    return in(attempt).filter(member -> List.of(phases).contains(member.phase())).findFirst();
  }

  long countIn(int attempt, Phase... phases) {
    return in(attempt).filter(member -> List.of(phases).contains(member.phase())).count();
  }

  Optional<Member> verdict() {
    return members.stream().filter(member -> member.phase().isFinal()).findFirst();
  }

  boolean mayBeWriting(Member member) {
    return member.phase().isActive() && !silent.contains(member);
  }

  /**
   * Returns why the attempt is lost, if something other than the program has ended it, such as an
   * eviction or a dead node.
   */
  Optional<String> lossIn(int attempt) {
    Set<Integer> ranks = new HashSet<>();
    return anyIn(attempt, Phase.DISRUPTING, Phase.DISRUPTED)
        .map(Member::note)
        .or(
            () ->
                in(attempt)
                    .filter(member -> member.phase().isActive() && silent.contains(member))
                    .findFirst()
                    .map(member -> member.name() + " fell silent, as when a node dies"))
        .or(
            () ->
                in(attempt)
                    .filter(member -> !ranks.add(member.rank()))
                    .findFirst()
                    .map(member -> "two pods took rank " + member.rank()))
        .or(
            () ->
                members.stream()
                    .filter(member -> member.attempt() > attempt)
                    .findFirst()
                    .map(Member::note))
        .or(() -> Optional.of(REGROUPING).filter(unused -> isMiscounted(attempt)));
  }

  /** Whether a member joined an elastic attempt after another had counted its members. */
  private boolean isMiscounted(int attempt) {
    long count = in(attempt).count();
    return in(attempt)
        .flatMap(member -> member.seat().stream())
        .anyMatch(seat -> seat.ranks() != count);
  }

  /**
   * The number of ranks in an elastic attempt, once a member has counted them. No other may join it
   * then.
   */
  Optional<Integer> sizeOf(int attempt) {
    return in(attempt).flatMap(member -> member.seat().stream()).map(Seat::ranks).findFirst();
  }

  /** The platform's indexes of the attempt's members, in the order of their seats. */
  public List<Integer> indexesIn(int attempt) {
    return in(attempt).map(Member::rank).sorted().toList();
  }

  /** Whether the member's index is taken in the attempt, or belongs to a newer pod. */
  boolean isDisplaced(Member member, int attempt) {
    return members.stream()
        .filter(other -> other.rank() == member.rank())
        .anyMatch(
            other ->
                other.attempt() == attempt
                    || (other.life().compareTo(member.life()) > 0 && !silent.contains(other)));
  }

  /** How many members wait for a place that the attempt has no member in. */
  long sparesFor(int attempt) {
    return members.stream()
        .filter(member -> member.phase() == Phase.SPARE && !silent.contains(member))
        .filter(member -> !isDisplaced(member, attempt))
        .count();
  }

  /** Rank 0's address in this attempt, if it has one. */
  public Optional<String> masterOf(int attempt) {
    return in(attempt)
        .filter(member -> member.rankInAttempt() == 0)
        .map(Member::address)
        .filter(address -> !address.isEmpty())
        .findFirst();
  }

  /**
   * Whether a newer attempt exists, which means that the others consider this attempt's members
   * ended or dead.
   */
  public boolean hasMovedPast(int attempt) {
    return newestAttempt() > attempt;
  }
}
