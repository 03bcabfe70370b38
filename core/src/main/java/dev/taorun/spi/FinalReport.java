package dev.taorun.spi;

import dev.taorun.model.Reason;
import java.util.Optional;
import java.util.Set;

/**
 * Reads the words with which a rank's report says that its job has failed for good. A platform with
 * {@link Capability#RESTARTS} needs them to tell that from a rank which is about to be replaced.
 */
public final class FinalReport {
  /** This rank failed, and no rank was lost. */
  public static final String NOT_RETRIED = "NotRetried";

  /** This rank was stopped because another failed. */
  public static final String HALTED = "Halted";

  /** This is a replacement that came after the failure, and has nothing to show. */
  public static final String NOT_RUN = "NotRun";

  public static final String RETRIES_USED_UP = "RetriesUsedUp";

  private FinalReport() {}

  /** The report's final word and its message, if it has one. */
  public static Optional<Reason> in(String report) {
    return report
        .lines()
        .map(line -> line.split(": ", 2))
        .filter(
            words ->
                words.length == 2
                    && Set.of(NOT_RETRIED, HALTED, NOT_RUN, RETRIES_USED_UP).contains(words[0]))
        .map(words -> new Reason(words[0], words[1]))
        .findFirst();
  }
}
