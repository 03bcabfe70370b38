package dev.taorun.runner;

import dev.taorun.internal.protocol.OutputPaths;
import java.time.Duration;
import java.util.Optional;

/**
 * Decides whether a changed file may replace its stored copy: first by what happened to its writer,
 * then by its format, size and age. A doubtful file never replaces a whole one, and is never
 * dropped either. Pure.
 */
final class UploadPolicy {
  /** Smaller files are written in one go, so they are either empty or whole. */
  private static final long ONE_WRITE_BYTES = 4096;

  /** Checkpoints of one model differ in size by less than this. */
  private static final double LEAST_SHARE_OF_COPY = 0.9;

  /** Without a census, a file that has changed within this time may still be open. */
  private static final Duration BRIEF_REST = Duration.ofSeconds(3);

  /** A write that began this shortly before a kill may have escaped every census. */
  private static final Duration BETWEEN_CENSUSES = Duration.ofMillis(1500);

  /** The same for a kill that no census came before. */
  private static final Duration REST = Duration.ofSeconds(10);

  /** After this long, even a doubtful file is taken to be as its writer meant it. */
  private static final Duration LONG_REST = Duration.ofMinutes(5);

  /** Where the command stands. */
  enum Phase {
    RUNNING,
    SUCCEEDED,
    /** It was sent SIGTERM, and ended in its own time. */
    STOPPED,
    FAILED,
    KILLED
  }

  /** What happened to the process that last wrote a file. */
  enum Writer {
    CLOSED,
    /** It has the file open now. */
    OPEN,
    /** It had the file open when it was sent a signal, and wrote no more. */
    INTERRUPTED,
    /**
     * It had the file open at a recent census, and was gone at the next. It may have been killed.
     */
    VANISHED,
    UNKNOWN;

    boolean leftItOpen() {
      return this == OPEN || this == INTERRUPTED;
    }
  }

  enum Action {
    STORE,
    /** Store it beside the stored copy, with {@code .partial} after its name. */
    STORE_AS_PARTIAL,
    WAIT
  }

  /**
   * The stored copy of a file.
   *
   * @param whole false if it was stored while its writer had it open
   * @param restored whether an earlier attempt wrote it
   */
  record Copy(long size, boolean whole, boolean restored) {}

  /**
   * A changed file.
   *
   * @param age the time from its last change until now, or until the command's end
   * @param appended whether it is the stored copy and more
   */
  record Change(
      String path,
      long size,
      Duration age,
      Completeness completeness,
      Writer writer,
      Optional<Copy> copy,
      boolean appended) {
    boolean isCheckpoint() {
      return OutputPaths.hasCheckpointName(path) || completeness != Completeness.UNKNOWN;
    }

    /** A program that starts again may start its log again too. */
    boolean replacesWholeCopy() {
      return copy.filter(Copy::whole)
          .filter(
              found ->
                  isCheckpoint() || !(appended || (found.restored() && OutputPaths.isLog(path))))
          .isPresent();
    }

    boolean shrank() {
      return copy.filter(
              found ->
                  size < found.size() * LEAST_SHARE_OF_COPY
                      && (found.size() >= ONE_WRITE_BYTES || size == 0))
          .isPresent();
    }
  }

  private UploadPolicy() {}

  static Action decide(Change file, Phase phase) {
    boolean harmless =
        !file.replacesWholeCopy()
            && !file.isCheckpoint()
            && (phase == Phase.RUNNING || !OutputPaths.isDump(file.path()));
    if (harmless || file.completeness() == Completeness.WHOLE || !isDoubtful(file, phase)) {
      return Action.STORE;
    }
    return phase == Phase.RUNNING ? Action.WAIT : Action.STORE_AS_PARTIAL;
  }

  private static boolean isDoubtful(Change file, Phase phase) {
    boolean cutShort = file.completeness() == Completeness.CUT_SHORT;
    if (file.writer().leftItOpen() || (cutShort && file.replacesWholeCopy())) {
      return true;
    }
    boolean looksTorn = cutShort || file.shrank();
    return switch (phase) {
      case SUCCEEDED -> false;
      case RUNNING ->
          file.writer() == Writer.VANISHED
              || isYoungerThan(looksTorn ? LONG_REST : restNeeded(file), file);
      case STOPPED, FAILED -> looksTorn || file.writer() == Writer.VANISHED;
      case KILLED -> looksTorn || file.writer() == Writer.VANISHED || wasRewrittenJustNow(file);
    };
  }

  private static Duration restNeeded(Change file) {
    return file.writer() == Writer.UNKNOWN && file.size() >= ONE_WRITE_BYTES
        ? BRIEF_REST
        : Duration.ZERO;
  }

  private static boolean wasRewrittenJustNow(Change file) {
    return file.replacesWholeCopy()
        && file.size() >= ONE_WRITE_BYTES
        && isYoungerThan(file.writer() == Writer.UNKNOWN ? REST : BETWEEN_CENSUSES, file);
  }

  private static boolean isYoungerThan(Duration limit, Change file) {
    return file.age().compareTo(limit) < 0;
  }
}
