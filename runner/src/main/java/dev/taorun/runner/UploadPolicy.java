package dev.taorun.runner;

import dev.taorun.internal.protocol.OutputPaths;
import java.time.Duration;
import java.util.Optional;

/**
 * Decides whether a changed file may replace its stored copy. It looks first at what happened to
 * the file's writer, and then at the file's format, size and age. A file that may be half-written
 * never replaces a whole copy, but it is not dropped either: it waits, or is stored as {@code
 * .partial}. This class does no I/O.
 */
final class UploadPolicy {
  /** A file below this size is written in one go, so it is either empty or whole. */
  private static final long ONE_WRITE_BYTES = 4096;

  /**
   * Checkpoints of one model have nearly the same size, so a file below this share of its stored
   * copy may be cut short.
   */
  private static final double LEAST_SHARE_OF_COPY = 0.9;

  /** Without a census, a file that has changed within this time may still be open. */
  private static final Duration BRIEF_REST = Duration.ofSeconds(3);

  /** A write that began this shortly before a kill may have escaped every census. */
  private static final Duration BETWEEN_CENSUSES = Duration.ofMillis(1500);

  /** This replaces {@link #BETWEEN_CENSUSES} when there is no census to tell about the writer. */
  private static final Duration REST = Duration.ofSeconds(10);

  /**
   * While the command runs, a file that looks cut short is accepted once it has not changed for
   * this long. The exception is a zip or safetensors file without its end, which never replaces a
   * whole copy.
   */
  private static final Duration LONG_REST = Duration.ofMinutes(5);

  /** Whether the command is running, or how it ended. */
  enum Phase {
    RUNNING,
    SUCCEEDED,
    /** The command was sent SIGTERM, and exited without being killed. */
    STOPPED,
    FAILED,
    KILLED
  }

  /** What happened to the process that last wrote a file. */
  enum Writer {
    CLOSED,
    /** The writer has the file open now. */
    OPEN,
    /** The writer had the file open when it was sent a signal, and wrote no more. */
    INTERRUPTED,
    /**
     * The writer had the file open at a recent census and was gone at the next, so it may have been
     * killed.
     */
    VANISHED,
    /**
     * The wrapper takes censuses, but was too slow to answer this time, as on an overloaded node.
     */
    UNANSWERED,
    UNKNOWN;

    boolean isUnseen() {
      return this == UNANSWERED || this == UNKNOWN;
    }

    boolean leftItOpen() {
      return this == OPEN || this == INTERRUPTED;
    }
  }

  enum Action {
    STORE,
    /** The file is stored beside its stored copy, with {@code .partial} after its name. */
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
   * @param appended whether the file starts with the content of its stored copy, and is longer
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

    /**
     * Whether an upload would destroy a whole copy. Appending to a file other than a checkpoint
     * does not. Replacing a restored log does not count either, because a restarted program may
     * start its log again.
     */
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
              || file.writer() == Writer.UNANSWERED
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
        && isYoungerThan(file.writer().isUnseen() ? REST : BETWEEN_CENSUSES, file);
  }

  private static boolean isYoungerThan(Duration limit, Change file) {
    return file.age().compareTo(limit) < 0;
  }
}
