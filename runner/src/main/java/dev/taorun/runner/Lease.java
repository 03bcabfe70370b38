package dev.taorun.runner;

import dev.taorun.StorageException;
import dev.taorun.runner.attempts.Board;
import dev.taorun.runner.attempts.Member;
import dev.taorun.runner.attempts.Phase;
import dev.taorun.runner.attempts.Roster;
import java.time.Duration;
import java.util.Optional;

/**
 * A rank's right to write outputs, which it keeps by storing heartbeats.
 *
 * <p>Suppose that a node is cut off from the store. After 60 s its peers take it for dead, and may
 * start a new attempt. Its lease has expired by then, so it cannot overwrite the new attempt's
 * files when its connection returns. One thread renews the lease, and any thread may check it.
 */
final class Lease {
  static final Duration HEARTBEAT = Duration.ofSeconds(5);

  /**
   * This is well below {@link Board#SILENCE}, so a rank stops writing before its peers take it for
   * dead.
   */
  private static final Duration LENGTH = Duration.ofSeconds(45);

  /** A gap this long between the rank's own heartbeats counts as an outage of the store. */
  private static final Duration OUTAGE = HEARTBEAT.multipliedBy(4);

  /** After an outage, the peers get this long to store a heartbeat before they count as silent. */
  private static final Duration CALM_AFTER_OUTAGE = Duration.ofSeconds(40);

  private final Board board;
  private final Ticker clock;

  private volatile Optional<Member> published = Optional.empty();
  private volatile Ticker.Timer expiry = () -> true;
  private volatile boolean revoked;

  private Ticker.Timer nextBeat = () -> true;
  private Ticker.Timer expiryOfLastBeat = () -> true;
  private Ticker.Timer calm = () -> true;
  private Ticker.Timer outage;

  Lease(Board board, Ticker clock) {
    this.board = board;
    this.clock = clock;
    this.outage = clock.after(OUTAGE);
  }

  /**
   * Stores the member's record if it has changed or a heartbeat is due, and then reads all records.
   * If either step throws, the lease is not extended.
   */
  Roster renew(Member me) {
    if (!published.equals(Optional.of(me)) || nextBeat.hasPassed()) {
      // The lease counts from before the write, because the store may date it at any time after.
      Ticker.Timer fromNow = clock.after(LENGTH);
      board.publish(me);
      if (outage.hasPassed()) {
        calm = clock.after(CALM_AFTER_OUTAGE);
      }
      published = Optional.of(me);
      expiryOfLastBeat = fromNow;
      outage = clock.after(OUTAGE);
      nextBeat = clock.after(HEARTBEAT);
    }
    Roster roster = board.read(me, calm.hasPassed());
    // A heartbeat alone extends nothing: only the read after it shows that no newer attempt exists.
    revoked |= me.phase().isActive() && roster.hasMovedPast(me.attempt());
    expiry = expiryOfLastBeat;
    return roster;
  }

  /** The rank's phase as its peers can see it in the store. */
  Phase publishedPhase() {
    return published.map(Member::phase).orElse(Phase.STANDBY);
  }

  /**
   * Throws {@link StorageException} unless the rank may write now. An expired lease counts as an
   * outage, so the caller may retry. A lease that a newer attempt has revoked never comes back.
   */
  void require() {
    if (revoked) {
      throw StorageException.refused(
          "The other ranks have gone on to a new attempt, so this one stores no more outputs",
          null);
    }
    if (expiry.hasPassed()) {
      throw StorageException.unreachable(
          "The rank's heartbeat cannot be stored: the store cannot be reached", null);
    }
  }
}
