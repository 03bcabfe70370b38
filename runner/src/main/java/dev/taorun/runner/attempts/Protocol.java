package dev.taorun.runner.attempts;

import dev.taorun.internal.protocol.ReportCode;
import dev.taorun.internal.protocol.RunnerPlan;
import java.util.List;
import java.util.Optional;

/**
 * The rules by which the ranks of a job start, stop and restart together, without a leader. Each
 * member publishes its record, reads the others' records, and takes one step. This class only
 * computes the step, and does no I/O. See docs/retries.md.
 *
 * <p>An attempt is judged only once each of its members has ended or fallen silent. When a node
 * dies, a rank on another node often crashes before the loss is known, and that crash must not be
 * taken for an error in the program.
 *
 * <p>An elastic attempt takes whoever has joined it. Each member counts them for itself, and
 * publishes the count in its {@link Seat}. Members only ever join, and each publishes before it
 * reads, so all who count the same number have counted the same members. The commands start only if
 * all agree, and otherwise the attempt is lost.
 *
 * @param leastRanks how many ranks an attempt needs. The job is elastic if that is not all of them
 */
public record Protocol(int ranks, int leastRanks, int maxAttempts) {
  /** Begins the cause of an attempt that was stopped for the sake of more ranks. */
  public static final String GROWTH = "the job grows from ";

  /** The cause of an attempt that was lost to a stall. */
  public static final String STALL =
      "no rank printed or changed an output in time (" + ReportCode.STALLED + ")";

  public Protocol(int ranks, int maxAttempts) {
    this(ranks, ranks, maxAttempts);
  }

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
    return switch (me.phase()) {
      case JOINED ->
          mayRestore(attempt, facts, roster) ? seated(me, roster).in(Phase.RESTORING) : me;
      case RESTORING -> facts.restored() ? me.in(Phase.READY) : me;
      // No command starts before all ranks are ready, or rank 0 could replace a file that a
      // slower rank is still restoring.
      case READY ->
          roster.countIn(attempt, Phase.READY, Phase.RUNNING, Phase.SUCCEEDED)
                  == sizeOf(attempt, roster)
              ? me.in(Phase.RUNNING)
              : me;
      default -> growing(me, facts, roster).orElse(me);
    };
  }

  private boolean mayRestore(int attempt, Facts facts, Roster roster) {
    long joined = roster.in(attempt).count();
    return (joined == sizeOf(attempt, roster) || (joined >= leastRanks && facts.gathered()))
        && roster.members().stream()
            .noneMatch(member -> member.attempt() < attempt && roster.mayBeWriting(member));
  }

  private Member seated(Member me, Roster roster) {
    List<Integer> indexes = roster.indexesIn(me.attempt());
    return isElastic()
        ? me.on(Optional.of(new Seat(indexes.indexOf(me.rank()), indexes.size())))
        : me;
  }

  /**
   * Only rank 0 decides on growth, so that one clock spaces it. Growth never takes an attempt that
   * a retry could need.
   */
  private Optional<Member> growing(Member me, Facts facts, Roster roster) {
    int attempt = me.attempt();
    int size = sizeOf(attempt, roster);
    boolean mayGrow =
        facts.mayGrow()
            && me.rankInAttempt() == 0
            && attempt < maxAttempts
            && attempt <= RunnerPlan.Group.FREE_CHANGES
            && roster.countIn(attempt, Phase.RUNNING) == size;
    long spares = mayGrow ? roster.sparesFor(attempt) : 0;
    return spares == 0
        ? Optional.empty()
        : Optional.of(me.in(Phase.DISRUPTING, GROWTH + size + " to " + (size + spares) + " nodes"));
  }

  private int sizeOf(int attempt, Roster roster) {
    return roster.sizeOf(attempt).orElse(ranks);
  }

  private boolean isElastic() {
    return leastRanks < ranks;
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
      if (roster.countIn(newest, Phase.SUCCEEDED) == sizeOf(newest, roster)) {
        return me.in(newest, Phase.COMPLETE, "");
      }
    }
    return join(me, newest, roster.in(newest).findFirst().orElseThrow().note(), facts, roster);
  }

  private Member join(Member me, int attempt, String cause, Facts facts, Roster roster) {
    if (roster.isDisplaced(me, attempt) || facts.signalled() || !facts.prepared()) {
      return me;
    }
    if (roster.sizeOf(attempt).isPresent()) {
      return me.in(Phase.SPARE);
    }
    // A first attempt of a fixed size has nothing to restore, and no earlier one to wait for.
    return me.in(attempt, attempt == 1 && !isElastic() ? Phase.READY : Phase.JOINED, cause);
  }

  private static String toldToStop(Member member) {
    return member.name() + " was told to stop, as by an eviction or a preemption";
  }
}
