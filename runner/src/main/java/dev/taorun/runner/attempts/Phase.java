package dev.taorun.runner.attempts;

/** The state of one member. The constants' names are stored, so they must not change. */
public enum Phase {
  /** The member has not joined an attempt yet. */
  STANDBY,
  /** The member waits for every rank to join, and for earlier attempts to stop writing. */
  JOINED,
  RESTORING,
  READY,
  RUNNING,
  /** The member is stopping its command, because a peer has failed. */
  HALTING,
  /** The member is stopping its command, because it or a peer is lost. */
  DISRUPTING,
  SUCCEEDED,
  FAILED,
  HALTED,
  DISRUPTED,
  /** The member is ready, but an elastic job's attempt has begun without it. */
  SPARE,
  /** The job is over: every rank succeeded in one attempt. */
  COMPLETE,
  /** The job is over: a rank failed, and none was lost. */
  ERROR,
  /** The job is over: its last attempt was lost. */
  EXHAUSTED;

  /** Whether the member is in an attempt, and so may write outputs now or soon. */
  public boolean isActive() {
    return compareTo(JOINED) >= 0 && compareTo(DISRUPTING) <= 0;
  }

  public boolean isStopping() {
    return this == HALTING || this == DISRUPTING;
  }

  /**
   * Whether the member has finished its part of an attempt, while the job's result is still
   * undecided.
   */
  public boolean hasEnded() {
    return compareTo(SUCCEEDED) >= 0 && compareTo(DISRUPTED) <= 0;
  }

  public boolean isFinal() {
    return compareTo(COMPLETE) >= 0;
  }
}
