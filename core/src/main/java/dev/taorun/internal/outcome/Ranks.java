package dev.taorun.internal.outcome;

import static java.util.Comparator.comparing;

import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What the facts about a rank amount to. */
public final class Ranks {
  private Ranks() {}

  public static boolean hasStarted(RankObservation rank) {
    return rank.startedAt().isPresent();
  }

  /** Whether the job's own container still runs. */
  public static boolean isRunning(RankObservation rank) {
    return hasStarted(rank) && rank.active() && rank.exitCode().isEmpty();
  }

  static boolean hasFailed(RankObservation rank) {
    return rank.failure().isPresent() || rank.exitCode().orElse(0) != 0;
  }

  static boolean hasSucceeded(RankObservation rank) {
    return rank.exitCode().isPresent() && !hasFailed(rank);
  }

  /** Whether its log can be asked for. */
  public static boolean hasLog(RankObservation rank) {
    return hasStarted(rank) && rank.lostContact().isEmpty();
  }

  /** Whether it failed, and not merely because it was told to stop. */
  static boolean failedByItself(RankObservation rank) {
    return rank.failure().isPresent() || (hasFailed(rank) && !rank.stopRequested());
  }

  /**
   * Those that the platform ended, then those that failed by themselves, each from the earliest.
   */
  static List<RankObservation> inOrderOfBlame(Observation job) {
    return job.ranks().stream()
        .sorted(
            comparing((RankObservation rank) -> rank.failure().isEmpty())
                .thenComparing(rank -> !failedByItself(rank))
                .thenComparing(rank -> rank.finishedAt().orElse(Instant.MAX))
                .thenComparingInt(RankObservation::rank))
        .toList();
  }

  static Optional<RankObservation> firstFailed(Observation job) {
    return inOrderOfBlame(job).stream().filter(Ranks::hasFailed).findFirst();
  }

  /**
   * Whether only ranks that were told to stop have failed so far, while another still runs. Nodes
   * report at different times, so the failure that caused the stop can be the last to show.
   */
  public static boolean awaitsCulprit(Observation job) {
    return job.verdict().isEmpty()
        && firstFailed(job).filter(rank -> !failedByItself(rank)).isPresent()
        && job.ranks().stream().anyMatch(Ranks::isKnownToRun);
  }

  /** Whether it runs on a node that still reports. */
  public static boolean isKnownToRun(RankObservation rank) {
    return isRunning(rank) && hasLog(rank);
  }

  /** Such as {@code Rank 2} or {@code Ranks 0-3, 7}, for sorted ranks. */
  public static String name(List<Integer> ranks) {
    List<String> runs = new ArrayList<>();
    int start = 0;
    for (int i = 1; i <= ranks.size(); i++) {
      if (i == ranks.size() || ranks.get(i) != ranks.get(i - 1) + 1) {
        runs.add(ranks.get(start) + (i - start > 1 ? "-" + ranks.get(i - 1) : ""));
        start = i;
      }
    }
    return (ranks.size() == 1 ? "Rank " : "Ranks ") + String.join(", ", runs);
  }
}
