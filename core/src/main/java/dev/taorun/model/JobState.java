package dev.taorun.model;

import java.util.Optional;
import java.util.stream.Stream;

/** Where a job stands. This set is closed for good. */
public enum JobState {
  /** Some rank's container has not started. */
  PENDING("Pending"),
  RUNNING("Running"),
  /** Every rank exited 0, and its outputs are stored. */
  COMPLETE("Complete"),
  ERROR("Error"),
  CANCELED("Canceled"),
  /** The job was recorded, and vanished with no outcome. */
  UNKNOWN("Unknown");

  private final String word;

  JobState(String word) {
    this.word = word;
  }

  /** The state that {@link #toString} spells this way, in any case. */
  public static Optional<JobState> named(String word) {
    return Stream.of(values()).filter(state -> state.word.equalsIgnoreCase(word)).findFirst();
  }

  /**
   * Whether this is an outcome. None changes again, but for a cancel that came too late: a job
   * whose ranks turn out to have finished before the stop reached them is {@link #COMPLETE}.
   */
  public boolean hasEnded() {
    return this == COMPLETE || this == ERROR || this == CANCELED;
  }

  /** The word used in JSON and on the command line. */
  @Override
  public String toString() {
    return word;
  }
}
