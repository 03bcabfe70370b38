package dev.taorun.model;

import java.util.Optional;
import java.util.stream.Stream;

/** The state of a job. No constant will ever be added. */
public enum JobState {
  /** Some rank's container has not started. */
  PENDING("Pending"),
  RUNNING("Running"),
  /** Every rank exited 0, and its outputs are stored. */
  COMPLETE("Complete"),
  ERROR("Error"),
  CANCELED("Canceled"),
  /** The job is in the history, but it disappeared from the platform with no outcome. */
  UNKNOWN("Unknown");

  private final String word;

  JobState(String word) {
    this.word = word;
  }

  /** Finds the state whose {@link #toString} is this word, ignoring case. */
  public static Optional<JobState> named(String word) {
    return Stream.of(values()).filter(state -> state.word.equalsIgnoreCase(word)).findFirst();
  }

  /**
   * Whether the job has ended. These states are final, with one exception: if a canceled job's
   * ranks turn out to have finished before the stop reached them, it becomes {@link #COMPLETE}.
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
