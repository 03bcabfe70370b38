package dev.taorun.runner.attempts;

/** Where one member stands. The names are stored. */
public enum Phase {
  /** It is in no attempt yet. */
  STANDBY,
  /** It waits for every rank to join, and for earlier attempts to stop writing. */
  JOINED,
  RESTORING,
  READY,
  RUNNING,
  /** It stops, because a peer has failed. */
  HALTING,
  /** It stops, because it or a peer is lost. */
  DISRUPTING,
  SUCCEEDED,
  FAILED,
  HALTED,
  DISRUPTED,
  /** The job is over: every rank succeeded in one attempt. */
  COMPLETE,
  /** The job is over: a rank failed, and none was lost. */
  ERROR,
  /** The job is over: its last attempt was lost. */
  EXHAUSTED;

  /** Whether it is in an attempt, and so may write outputs, now or soon. */
  public boolean isActive() {
    return compareTo(JOINED) >= 0 && compareTo(DISRUPTING) <= 0;
  }

  public boolean isStopping() {
    return this == HALTING || this == DISRUPTING;
  }

  /** Whether its part in an attempt is over, and the job's fate is open. */
  public boolean hasEnded() {
    return compareTo(SUCCEEDED) >= 0 && compareTo(DISRUPTED) <= 0;
  }

  public boolean isFinal() {
    return compareTo(COMPLETE) >= 0;
  }
}
