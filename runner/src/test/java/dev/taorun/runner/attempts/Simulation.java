package dev.taorun.runner.attempts;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Simulates pods that run the protocol against one store, in a random order. The safety rules are
 * checked after every event.
 */
final class Simulation {
  private static final int SILENCE = 60;
  private static final int LEASE = 45;
  private static final int GATHERING = 10;

  private final Protocol protocol;
  private final Random random;
  private final List<Pod> pods = new ArrayList<>();
  private final Map<String, Stored> store = new TreeMap<>();
  private final Map<Integer, Set<Integer>> succeeded = new HashMap<>();
  private final Set<Integer> brokenAttempts = new HashSet<>();
  private final Set<Integer> startedAttempts = new TreeSet<>();
  private final Map<Integer, List<Member>> starters = new HashMap<>();
  private final List<Integer> unplaced = new ArrayList<>();
  private int room;
  private boolean endless;
  private int now;
  private int lives;

  private record Stored(Member member, int time) {}

  private static final class Pod {
    Member me;
    Optional<Roster> look = Optional.empty();
    Optional<Facts.Outcome> outcome = Optional.empty();
    boolean hasBeaten;
    boolean prepared;
    boolean restored;
    boolean signalled;
    boolean replaced;
    boolean ran;
    boolean givenUp;
    int joinedAt;
    int beatAt;
    int leaseEnd;
  }

  Simulation(Protocol protocol, Random random) {
    this(protocol, random, protocol.ranks());
  }

  /**
   * The cluster has room for this many of the ranks. The others have no pod until there is more.
   */
  Simulation(Protocol protocol, Random random, int room) {
    this.room = room;
    this.protocol = protocol;
    this.random = random;
    IntStream.range(0, protocol.ranks()).forEach(unplaced::add);
    Collections.shuffle(unplaced, random);
    place();
  }

  /** Pods that exist stay, so less room shows when one is next replaced. */
  void setRoom(int ranks) {
    room = ranks;
    place();
  }

  /** Keeps the commands from ending by themselves, or lets them. */
  void setEndless(boolean endless) {
    this.endless = endless;
  }

  /** The number of ranks whose commands run, by attempt. */
  Map<Integer, Long> running() {
    return pods.stream()
        .filter(pod -> pod.me.phase() == Phase.RUNNING)
        .collect(groupingBy(pod -> pod.me.attempt(), counting()));
  }

  /** Lets a random pod take its next step. */
  void stepAny() {
    step(anyPod(), random.nextInt(6) == 0);
  }

  void passTime(int seconds) {
    now += seconds;
  }

  void evictAny() {
    Pod pod = anyPod();
    pod.signalled = true;
    breakAttemptOf(pod);
    // Kubernetes starts the replacement without waiting for the terminating pod to end.
    replace(pod);
  }

  void killAny() {
    Pod pod = anyPod();
    // A pod that dies before it has stored its joining breaks no attempt, because no peer knows of
    // it.
    if (store.containsKey(pod.me.life())
        && store.get(pod.me.life()).member().attempt() == pod.me.attempt()) {
      breakAttemptOf(pod);
    }
    replace(pod);
    pods.remove(pod);
  }

  /**
   * Simulates a node that has lost only its connection to the API server. Its pod is replaced, but
   * keeps running.
   */
  void replaceLivingPod() {
    replace(anyPod());
  }

  /** Makes a random pod's command fail, and returns false if that command was not running. */
  boolean failAny() {
    Pod pod = anyPod();
    boolean running = pod.me.phase() == Phase.RUNNING && pod.outcome.isEmpty();
    if (running) {
      pod.outcome = Optional.of(Facts.Outcome.FAILURE);
      breakAttemptOf(pod);
    }
    return running;
  }

  /** Lets every pod run undisturbed, and returns the phases in which they end. */
  Set<Phase> settle() {
    for (int second = 0;
        second < 2000 && !pods.stream().allMatch(pod -> pod.me.phase().isFinal());
        second++) {
      passTime(1);
      List.copyOf(pods).forEach(pod -> step(pod, true));
    }
    return pods.stream().map(pod -> pod.me.phase()).collect(toSet());
  }

  Set<Integer> startedAttempts() {
    return startedAttempts;
  }

  private void step(Pod pod, boolean work) {
    if (work) {
      work(pod);
    }
    if (!pod.hasBeaten) {
      store.put(pod.me.life(), new Stored(pod.me, now));
      pod.beatAt = now;
      pod.hasBeaten = true;
      if (pod.signalled && !pod.me.phase().isActive()) {
        pods.remove(pod);
      }
    } else if (pod.look.isEmpty()) {
      look(pod);
    } else {
      move(
          pod,
          protocol.next(
              pod.me,
              new Facts(
                  pod.prepared,
                  pod.restored,
                  pod.signalled,
                  pod.outcome,
                  now > pod.joinedAt + GATHERING,
                  true),
              pod.look.get()));
    }
    checkSafety();
  }

  private void look(Pod pod) {
    Roster roster =
        new Roster(
            store.values().stream().map(Stored::member).toList(),
            store.values().stream()
                .filter(stored -> stored.time() + SILENCE < pod.beatAt)
                .map(Stored::member)
                .collect(toSet()));
    pod.look = Optional.of(roster);
    pod.givenUp |= pod.me.phase().isActive() && roster.hasMovedPast(pod.me.attempt());
    pod.leaseEnd = pod.beatAt + LEASE;
  }

  private void move(Pod pod, Member next) {
    if (next.phase().isActive() && next.attempt() != pod.me.attempt()) {
      pod.outcome = Optional.empty();
      pod.restored = false;
      pod.ran = false;
      pod.givenUp = false;
      pod.leaseEnd = now;
      pod.joinedAt = now;
    }
    pod.me = next;
    pod.hasBeaten = false;
    pod.look = Optional.empty();
    if (next.phase() == Phase.RUNNING && !pod.ran) {
      checkSeat(next);
      pod.ran = true;
      startedAttempts.add(next.attempt());
    } else if (next.phase().isStopping()) {
      breakAttemptOf(pod);
    } else if (next.phase() == Phase.COMPLETE) {
      assertThat(succeeded.get(next.attempt()))
          .as("the ranks that succeeded")
          .hasSize(sizeOf(starters.get(next.attempt()).get(0)));
    }
  }

  private void work(Pod pod) {
    pod.prepared = true;
    pod.restored |= pod.me.phase() == Phase.RESTORING;
    if (pod.outcome.isPresent() || !pod.me.phase().isActive()) {
      return;
    }
    if (pod.signalled || pod.me.phase().isStopping()) {
      pod.outcome = Optional.of(Facts.Outcome.STOPPED);
    } else if (pod.ran && brokenAttempts.contains(pod.me.attempt())) {
      // A command whose peer is gone either crashes or hangs.
      pod.outcome =
          Optional.of(Facts.Outcome.FAILURE)
              .filter(crash -> (pod.me.rank() + pod.me.attempt()) % 2 == 0);
    } else if (pod.ran && !endless && random.nextInt(8) == 0) {
      pod.outcome = Optional.of(Facts.Outcome.SUCCESS);
      succeeded.computeIfAbsent(pod.me.attempt(), attempt -> new HashSet<>()).add(pod.me.rank());
    }
  }

  /** The commands of one attempt agree on its size, and each has a rank of its own below that. */
  private void checkSeat(Member starter) {
    List<Member> peers = starters.computeIfAbsent(starter.attempt(), attempt -> new ArrayList<>());
    peers.add(starter);
    assertThat(peers).extracting(this::sizeOf).containsOnly(sizeOf(starter));
    assertThat(peers).extracting(Member::rankInAttempt).doesNotHaveDuplicates();
    assertThat(starter.rankInAttempt()).isBetween(0, sizeOf(starter) - 1);
    assertThat(sizeOf(starter)).isBetween(protocol.leastRanks(), protocol.ranks());
  }

  private int sizeOf(Member member) {
    return member.seat().map(Seat::ranks).orElse(protocol.ranks());
  }

  private void checkSafety() {
    assertThat(
            pods.stream()
                .filter(
                    pod ->
                        mayWrite(pod)
                            || pod.me.phase() == Phase.RESTORING
                                && !pod.givenUp
                                && now < pod.leaseEnd)
                .map(pod -> pod.me.attempt())
                .distinct())
        .as("the attempts that write or restore")
        .hasSizeLessThan(2);
  }

  private boolean mayWrite(Pod pod) {
    return pod.ran && pod.me.phase().isActive() && !pod.givenUp && now < pod.leaseEnd;
  }

  /** Marks the pod's attempt as lost, unless the pod had already finished its part. */
  private void breakAttemptOf(Pod pod) {
    if (pod.me.phase().isActive() && !pod.outcome.equals(Optional.of(Facts.Outcome.SUCCESS))) {
      brokenAttempts.add(pod.me.attempt());
    }
  }

  private void replace(Pod pod) {
    if (!pod.replaced) {
      pod.replaced = true;
      unplaced.add(pod.me.rank());
      place();
    }
  }

  private void place() {
    while (!unplaced.isEmpty() && protocol.ranks() - unplaced.size() < room) {
      addPod(unplaced.remove(0));
    }
  }

  private void addPod(int rank) {
    Pod pod = new Pod();
    pod.me = Member.newcomer(rank, "%05d".formatted(lives++), "", "");
    pods.add(pod);
  }

  private Pod anyPod() {
    return pods.get(random.nextInt(pods.size()));
  }
}
