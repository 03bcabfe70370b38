package dev.taorun.internal.outcome;

import dev.taorun.model.LogLine;
import dev.taorun.spi.Advisor.Advice;
import java.util.List;
import java.util.OptionalInt;

/**
 * One possible explanation of a failure.
 *
 * @param rank the rank that it blames, if any
 */
record Finding(Weight weight, Advice advice, OptionalInt rank, List<LogLine> evidence) {
  /** What kind of proof it has, the strongest first. */
  enum Weight {
    /** The platform or the wrapper ended the rank, and said why. */
    PLATFORM,
    /** The wrapper ended the rank because the job had passed its timeout. */
    TIME_LIMIT,
    HARDWARE,
    /** An error in the log of a rank that failed by itself. */
    OWN_ERROR,
    /** An error in the log of a rank that was then stopped. */
    ERROR_BEFORE_STOP,
    /** A known error in the log of a rank that also lost a peer. */
    ERROR_BESIDE_ECHO,
    /** A rank failed by itself, and its log does not blame a peer. */
    EXIT_CODE,
    /** An error that another rank's failure could also have caused. */
    SUSPICION,
    /** A rank was missing from a collective. */
    HANG,
    /** An exception in a rank that also lost a peer, so it may have been survived or be an echo. */
    DOUBT,
    SECONDARY
  }

  static Finding of(Weight weight, Advice advice, int rank, List<LogLine> evidence) {
    return new Finding(weight, advice, OptionalInt.of(rank), evidence);
  }

  static Finding ofNoRank(Weight weight, Advice advice) {
    return new Finding(weight, advice, OptionalInt.empty(), List.of());
  }
}
