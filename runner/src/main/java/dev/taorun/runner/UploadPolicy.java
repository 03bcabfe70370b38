package dev.taorun.runner;

import java.time.Duration;

/**
 * Decides whether a changed file may replace its stored copy. The runner cannot see which files the
 * job has open, so it goes by format, size and age. A doubtful file never replaces anything, and is
 * never dropped either.
 */
final class UploadPolicy {
  /** Smaller files are written in one go, so they are either empty or whole. */
  private static final long ONE_WRITE_BYTES = 4096;

  /** A larger new file is not sent while it is still growing. */
  private static final long CHEAP_BYTES = 1 << 20;

  private static final Duration BRIEF_REST = Duration.ofSeconds(2);
  private static final Duration REST = Duration.ofSeconds(10);

  /** After this long, even a doubtful file is taken to be as its writer meant it. */
  private static final Duration LONG_REST = Duration.ofMinutes(5);

  enum Phase {
    RUNNING,
    EXITED_CLEANLY,
    FAILED,
    KILLED
  }

  enum Action {
    STORE,
    /** Store it beside the stored copy, with {@code .partial} after its name. */
    STORE_AS_PARTIAL,
    WAIT
  }

  /**
   * A changed file.
   *
   * @param age the time since its last change
   * @param storedSize that of the stored copy; 0 if there is none
   * @param appended whether it is the stored copy and more
   */
  record Change(
      long size, Duration age, Completeness completeness, long storedSize, boolean appended) {}

  private UploadPolicy() {}

  static Action decide(Change file, Phase phase) {
    if (phase == Phase.EXITED_CLEANLY || file.completeness() == Completeness.WHOLE) {
      return Action.STORE;
    }
    boolean shrank =
        file.size() < file.storedSize()
            && (file.storedSize() >= ONE_WRITE_BYTES || file.size() == 0);
    boolean doubtful = file.completeness() == Completeness.CUT_SHORT || shrank;
    if (phase == Phase.RUNNING) {
      return file.age().compareTo(doubtful ? LONG_REST : restNeeded(file)) >= 0
          ? Action.STORE
          : Action.WAIT;
    }
    boolean killedWhileRewriting =
        phase == Phase.KILLED && wasRewrittenLarger(file) && file.age().compareTo(REST) < 0;
    return doubtful || killedWhileRewriting ? Action.STORE_AS_PARTIAL : Action.STORE;
  }

  private static Duration restNeeded(Change file) {
    if (wasRewrittenLarger(file)) {
      return REST;
    }
    boolean cheapAndNew = file.storedSize() < ONE_WRITE_BYTES && file.size() <= CHEAP_BYTES;
    return file.appended() || cheapAndNew ? Duration.ZERO : BRIEF_REST;
  }

  private static boolean wasRewrittenLarger(Change file) {
    return !file.appended()
        && file.storedSize() >= ONE_WRITE_BYTES
        && file.size() > file.storedSize();
  }
}
