package dev.taorun.runner;

import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.protocol.MemberList;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.model.Location;
import dev.taorun.model.LostAttempt;
import dev.taorun.runner.attempts.Board;
import dev.taorun.runner.attempts.Facts;
import dev.taorun.runner.attempts.Member;
import dev.taorun.runner.attempts.Phase;
import dev.taorun.runner.attempts.Protocol;
import dev.taorun.runner.attempts.Roster;
import dev.taorun.runner.attempts.Seat;
import dev.taorun.spi.FinalReport;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Parallel;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/**
 * Runs the {@link Protocol} for one rank on its own thread, from one start of the wrapper until the
 * wrapper ends or starts again. The member's record is also kept on disk, so a restarted runner
 * continues as the same member.
 */
final class Coordinator implements Attempts {
  private static final Duration QUICK_LOOK = Duration.ofMillis(250);
  private static final Duration QUICK_PERIOD = Duration.ofSeconds(15);
  private static final Duration POLL = Duration.ofMillis(40);
  private static final Duration TIME_TO_LEAVE = Duration.ofSeconds(10);

  /**
   * An elastic attempt that lacks ranks begins once none has joined it for this long. It is two of
   * the ranks' slow looks.
   */
  private static final Duration GATHERING = Lease.HEARTBEAT.multipliedBy(2);

  private final RankContext context;
  private final RunnerPlan.Group group;
  private final Control control;
  private final Protocol protocol;
  private final Lease lease;
  private final Ticker clock;
  private final BooleanSupplier terminated;

  private volatile Member me;
  private volatile Optional<Member> successor = Optional.empty();
  private volatile Optional<String> master = Optional.empty();
  private volatile List<Integer> indexes = List.of();
  private volatile Ticker.Timer gathering = () -> false;
  private volatile boolean hurried;
  private volatile boolean staged;
  private volatile boolean restored;
  private volatile boolean mayGrow;
  private volatile Optional<Facts.Outcome> outcome = Optional.empty();
  private volatile Ticker.Timer patience;
  private volatile boolean ownFailure;
  private volatile boolean over;
  private volatile boolean stopped;

  private Ticker.Timer quickLooks;

  /** Makes a coordinator that takes no step by itself. {@link #start} gives it its thread. */
  Coordinator(
      RankContext context, RunnerPlan.Group group, BooleanSupplier terminated, Ticker clock) {
    this.context = context;
    this.control = context.control();
    this.group = group;
    this.protocol = new Protocol(group.ranks(), group.leastRanks(), group.maxAttempts());
    this.lease =
        new Lease(new Board(context.stores(), context.results().orElseThrow().members()), clock);
    this.clock = clock;
    this.terminated = terminated;
    this.me = control.member().orElseGet(() -> newcomer(context.rank()));
    this.patience = clock.after(RankContext.PATIENCE);
    this.quickLooks = clock.after(QUICK_PERIOD);
    this.ownFailure = me.phase() == Phase.FAILED;
    control.member(me);
  }

  static Coordinator start(
      RankContext context, RunnerPlan.Group group, BooleanSupplier terminated) {
    Coordinator coordinator = new Coordinator(context, group, terminated, Ticker.SYSTEM);
    Parallel.daemon("attempts", coordinator::keepStepping);
    return coordinator;
  }

  @Override
  public int join() throws InterruptedException {
    staged = true;
    control.staged();
    await(() -> !me.isNewcomer());
    return current().orElseThrow(CancellationException::new);
  }

  @Override
  public void prepareStart(Runnable restore) throws InterruptedException {
    if (me.attempt() > 1) {
      context
          .patiently()
          .run(
              () ->
                  new StoredJob(context.stores(), context.results().orElseThrow())
                      .record(new LostAttempt(me.attempt() - 1, me.note())));
      control.say(Activity.AWAITING_PEERS.opening(me.attempt()) + me.note());
      // A pod that is new to the job cannot know when it last grew.
      if (me.note().startsWith(Protocol.GROWTH) || control.isFirstRound()) {
        control.noteGrowth();
      }
    }
    await(() -> me.phase() != Phase.JOINED && control.isAwaiting());
    if (me.phase() == Phase.RESTORING) {
      restore.run();
      restored = true;
    }
    await(() -> me.phase() != Phase.RESTORING && me.phase() != Phase.READY);
    if (me.phase() != Phase.RUNNING) {
      throw new CancellationException();
    }
    if (me.attempt() > 1 || group.isElastic()) {
      master.ifPresent(control::master);
      me.seat().filter(seat -> seat.rank() == 0).ifPresent(unused -> storeMembers());
      control.say("attempt " + me.attempt() + " begins" + me.seat().map(this::describe).orElse(""));
    }
  }

  private String describe(Seat seat) {
    return " on %d of %d nodes, and this is rank %d"
        .formatted(seat.ranks(), group.ranks(), seat.rank());
  }

  /** Tells clients which of the platform's ranks are this attempt's. */
  private void storeMembers() {
    Location place = context.results().orElseThrow().inAttempt(me.attempt()).memberList();
    byte[] list = new MemberList(indexes).encode();
    context.patiently().run(() -> context.stores().write(place, list));
  }

  @Override
  public OptionalInt current() {
    Member now = me;
    return now.phase().isActive() ? OptionalInt.of(now.attempt()) : OptionalInt.empty();
  }

  @Override
  public OptionalInt last() throws InterruptedException {
    await(() -> !me.isNewcomer() || isSignalled() || isHopeless());
    return current();
  }

  /** The protocol decides what follows, so the rank only looks at the store more often. */
  @Override
  public void peerIsStopping(String why) {
    hurried = true;
  }

  @Override
  public void requireRightToWrite() {
    lease.require();
  }

  @Override
  public boolean conclude(Facts.Outcome ending) throws InterruptedException {
    outcome = Optional.of(ending);
    await(() -> isDecided() || isSignalled() || isHopeless());
    // A pod that is being stopped first tells its peers. Otherwise they would notice only after its
    // heartbeat had been missing for a minute.
    Ticker.Timer leaving = clock.after(TIME_TO_LEAVE);
    await(
        () ->
            isDecided()
                || !(lease.publishedPhase().isActive() || me.phase().isActive())
                || stopped
                || leaving.hasPassed());
    over = true;
    successor.ifPresent(
        next -> {
          control.createNext().member(next);
          control.verdict("retry", "attempt " + me.attempt() + " is lost, since " + next.note());
        });
    if (me.phase().isFinal()) {
      tellVerdict(me);
    }
    return successor.isPresent();
  }

  private void tellVerdict(Member last) {
    if (last.phase() == Phase.COMPLETE) {
      control.verdict("complete", "");
    } else if (last.phase() == Phase.EXHAUSTED) {
      control.verdict(
          FinalReport.RETRIES_USED_UP,
          "attempt " + last.attempt() + ", the last one, is lost, since " + last.note());
    } else if (ownFailure) {
      control.verdict(
          FinalReport.NOT_RETRIED, "no rank was lost, so this failure is the job's own");
    } else {
      control.verdict(
          control.attempt().isPresent() ? FinalReport.HALTED : FinalReport.NOT_RUN, last.note());
    }
  }

  private boolean isDecided() {
    return successor.isPresent() || lease.publishedPhase().isFinal();
  }

  private boolean isHopeless() {
    return stopped || patience.hasPassed();
  }

  private boolean isSignalled() {
    return control.isSignalled() || terminated.getAsBoolean();
  }

  private Facts facts() {
    boolean prepared =
        (staged && control.isAwaiting())
            || control.isReady()
            || control.exit().isPresent()
            || outcome.isPresent();
    // If only the runner gets SIGTERM during an attempt, the job's container was killed, as when it
    // runs out of memory. That is the job's own failure, so it must not count as an eviction.
    return new Facts(
        prepared,
        restored,
        control.isSignalled() || (terminated.getAsBoolean() && !me.phase().isActive()),
        outcome,
        gathering.hasPassed(),
        mayGrow);
  }

  void keepStepping() {
    try {
      while (!over && !isDecided()) {
        Facts facts = facts();
        boolean wasHurried = hurried;
        if (!tryStep()) {
          Ticker.Timer nextLook = clock.after(isCalm() ? Lease.HEARTBEAT : QUICK_LOOK);
          await(() -> nextLook.hasPassed() || !facts().equals(facts) || hurried != wasHurried);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      stopped = true;
    }
  }

  private boolean isCalm() {
    return me.phase() == Phase.RUNNING ? !hurried : quickLooks.hasPassed();
  }

  /** Takes one step of the protocol, and returns whether the member's state has changed. */
  boolean tryStep() {
    try {
      return step();
    } catch (TaorunException | UncheckedIOException e) {
      System.err.println(Failures.describe(e));
      return false;
    }
  }

  private boolean step() {
    Member now = me;
    Roster roster = lease.renew(now);
    patience = clock.after(RankContext.PATIENCE);
    master = roster.masterOf(now.attempt());
    if (now.phase().isActive()
        && now.phase().compareTo(Phase.RUNNING) < 0
        && !roster.indexesIn(now.attempt()).equals(indexes)) {
      indexes = roster.indexesIn(now.attempt());
      gathering = clock.after(GATHERING);
    }
    mayGrow = group.isElastic() && !control.hasGrownWithin(group.growInterval());
    // The facts are gathered after the roster is read. A peer's failure in the roster may be the
    // result of a SIGTERM to this pod, and the facts must then show that signal.
    Member next = protocol.next(now, facts(), roster);
    if (now.attempt() > 0 && !now.phase().isActive() && next.phase().isActive()) {
      successor = Optional.of(next);
    } else if (!next.equals(now)) {
      become(next);
    }
    return !next.equals(now);
  }

  private void become(Member next) {
    control.member(next);
    if (next.phase().isActive()) {
      control.attempt(next.attempt());
    }
    next.seat().ifPresent(control::seat);
    if (next.phase() == Phase.SPARE) {
      control.say("the job runs without this node until it next grows or shrinks");
    }
    ownFailure |= next.phase() == Phase.FAILED;
    me = next;
    quickLooks = clock.after(QUICK_PERIOD);
    if (next.phase().isStopping() || next.phase().isFinal()) {
      control.halt(next.note());
    }
  }

  private static Member newcomer(int rank) {
    String life =
        String.format(
            Locale.ROOT, "%013d-%08x", System.currentTimeMillis(), new SecureRandom().nextInt());
    return Member.newcomer(
        rank,
        life,
        System.getenv().getOrDefault(Launch.Sidecar.NODE_VARIABLE, ""),
        System.getenv().getOrDefault(Launch.Sidecar.ADDRESS_VARIABLE, ""));
  }

  private void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      clock.sleep(POLL);
    }
  }
}
