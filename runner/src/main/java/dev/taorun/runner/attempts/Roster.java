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
                    .map(Member::note));
  }

  /** Rank 0's address in this attempt, if it has one. */
  public Optional<String> masterOf(int attempt) {
    return in(attempt)
        .filter(member -> member.rank() == 0)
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
