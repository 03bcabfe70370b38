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
    HARDWARE,
    /** An error in the log of a rank that failed by itself. */
    OWN_ERROR,
    /** An error in the log of a rank that was then stopped. */
    ERROR_BEFORE_STOP,
    /** A rank failed by itself, and its log does not blame a peer. */
    EXIT_CODE,
    SECONDARY
  }

  static Finding of(Weight weight, Advice advice, int rank, List<LogLine> evidence) {
    return new Finding(weight, advice, OptionalInt.of(rank), evidence);
  }

  static Finding ofNoRank(Weight weight, Advice advice) {
    return new Finding(weight, advice, OptionalInt.empty(), List.of());
  }
}
