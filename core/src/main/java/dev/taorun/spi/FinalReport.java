package dev.taorun.spi;

import dev.taorun.model.Reason;
import java.util.Optional;
import java.util.Set;

/**
 * Parses the codes with which a rank's report says that its job has failed for good. A platform
 * with {@link Capability#RESTARTS} needs them to tell such a rank from one that is about to be
 * replaced.
 */
public final class FinalReport {
  /** This rank failed, and no rank was lost. */
  public static final String NOT_RETRIED = "NotRetried";

  /** This rank was stopped because another failed. */
  public static final String HALTED = "Halted";

  /** This rank is a replacement that started after the failure, so it did not run the command. */
  public static final String NOT_RUN = "NotRun";

  public static final String RETRIES_USED_UP = "RetriesUsedUp";

  private FinalReport() {}

  /** Finds the first of these codes in a report, and returns it with its message. */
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
