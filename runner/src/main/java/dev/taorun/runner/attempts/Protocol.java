package dev.taorun.runner.attempts;

import dev.taorun.internal.protocol.ReportCode;
import java.util.Optional;

/**
 * The rules by which the ranks of a job start, stop and restart together, without a leader. Each
 * member publishes its record, reads the others' records, and takes one step. This class only
 * computes the step, and does no I/O. See docs/retries.md.
 *
 * <p>An attempt is judged only once each of its members has ended or fallen silent. When a node
 * dies, a rank on another node often crashes before the loss is known, and that crash must not be
 * taken for an error in the program.
 */
public record Protocol(int ranks, int maxAttempts) {
  /** The cause of an attempt that was lost to a stall. */
  public static final String STALL =
      "no rank printed or changed an output in time (" + ReportCode.STALLED + ")";

  /**
   * Returns the member's next state. The caller must first publish the member's record, then read
   * the roster, and then gather the facts.
   */
  public Member next(Member me, Facts facts, Roster roster) {
    if (me.phase().isFinal()) {
      return me;
    }
    return me.phase().isActive()
        ? withinAttempt(me, facts, roster)
        : betweenAttempts(me, facts, roster);
  }

  private Member withinAttempt(Member me, Facts facts, Roster roster) {
    if (facts.outcome().isPresent()) {
      return ended(me, facts.outcome().get());
    }
    if (me.phase().isStopping()) {
      return me;
    }
    if (facts.signalled()) {
      return me.in(Phase.DISRUPTING, toldToStop(me));
    }
    return roster
        .lossIn(me.attempt())
        .map(loss -> me.in(Phase.DISRUPTING, loss))
        .or(
            () ->
                roster
                    .verdict()
                    .or(() -> roster.anyIn(me.attempt(), Phase.FAILED))
                    .map(peer -> me.in(Phase.HALTING, peer.note())))
        .orElseGet(() -> towardsStart(me, facts, roster));
  }

  private static Member ended(Member me, Facts.Outcome outcome) {
    if (me.phase().isStopping()) {
      return me.in(me.phase() == Phase.HALTING ? Phase.HALTED : Phase.DISRUPTED);
    }
    return switch (outcome) {
      case SUCCESS -> me.in(Phase.SUCCEEDED, "");
      case FAILURE -> me.in(Phase.FAILED, me.name() + " failed");
      case STOPPED -> me.in(Phase.DISRUPTED, toldToStop(me));
      case STALLED -> me.in(Phase.DISRUPTED, STALL);
    };
  }

  private Member towardsStart(Member me, Facts facts, Roster roster) {
    int attempt = me.attempt();
    boolean mayStep =
        switch (me.phase()) {
          case JOINED ->
              roster.in(attempt).count() == ranks
                  && roster.members().stream()
                      .noneMatch(
                          member -> member.attempt() < attempt && roster.mayBeWriting(member));
          case RESTORING -> facts.restored();
          // No command starts before all ranks are ready, or rank 0 could replace a file that a
          // slower rank is still restoring.
          case READY ->
              roster.countIn(attempt, Phase.READY, Phase.RUNNING, Phase.SUCCEEDED) == ranks;
          default -> false;
        };
    if (!mayStep) {
      return me;
    }
    return me.in(
        switch (me.phase()) {
          case JOINED -> Phase.RESTORING;
          case RESTORING -> Phase.READY;
          default -> Phase.RUNNING;
        });
  }

  private Member betweenAttempts(Member me, Facts facts, Roster roster) {
    int newest = roster.newestAttempt();
    Optional<Member> verdict = roster.verdict();
    if (verdict.isPresent()) {
      return me.in(verdict.get().attempt(), verdict.get().phase(), verdict.get().note());
    }
    if (newest == 0) {
      return join(me, 1, "", facts, roster);
    }
    if (roster.in(newest).noneMatch(roster::mayBeWriting)) {
      Optional<String> loss = roster.lossIn(newest);
      if (loss.isPresent()) {
        return newest < maxAttempts
            ? join(me, newest + 1, loss.get(), facts, roster)
            : me.in(newest, Phase.EXHAUSTED, loss.get());
      }
      Optional<Member> failed = roster.anyIn(newest, Phase.FAILED);
      if (failed.isPresent()) {
        return me.in(newest, Phase.ERROR, failed.get().note());
      }
      if (roster.countIn(newest, Phase.SUCCEEDED) == ranks) {
        return me.in(newest, Phase.COMPLETE, "");
      }
    }
    return join(me, newest, roster.in(newest).findFirst().orElseThrow().note(), facts, roster);
  }

  private static Member join(Member me, int attempt, String cause, Facts facts, Roster roster) {
    boolean placeIsAnothers =
        roster.members().stream()
            .filter(member -> member.rank() == me.rank())
            .anyMatch(
                member ->
                    member.attempt() == attempt
                        || (member.life().compareTo(me.life()) > 0
                            && !roster.silent().contains(member)));
    if (placeIsAnothers || facts.signalled() || !facts.prepared()) {
      return me;
    }
    // The first attempt has nothing to restore, and no earlier one to wait for.
    return me.in(attempt, attempt == 1 ? Phase.READY : Phase.JOINED, cause);
  }

  private static String toldToStop(Member member) {
    return member.name() + " was told to stop, as by an eviction or a preemption";
  }
}
