package dev.taorun.internal.outcome;

import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.LogLine;
import java.util.List;
import java.util.OptionalInt;

/**
 * One possible explanation of a failure.
 *
 * @param rank the rank that it blames, if any
 */
record Finding(
    Weight weight,
    FailureAnalysis.ErrorClass errorClass,
    String suggestion,
    OptionalInt rank,
    List<LogLine> evidence) {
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

  static Finding program(Weight weight, int rank, String suggestion, List<LogLine> evidence) {
    return new Finding(
        weight, FailureAnalysis.ErrorClass.ERR_PROGRAM, suggestion, OptionalInt.of(rank), evidence);
  }

  static Finding infra(Weight weight, int rank, String suggestion, List<LogLine> evidence) {
    return new Finding(
        weight, FailureAnalysis.ErrorClass.ERR_INFRA, suggestion, OptionalInt.of(rank), evidence);
  }
}
