package dev.taorun.internal.outcome;

import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.List;
import java.util.Optional;

/**
 * Turns the platform's view of an elastic job, which has every rank that the job wants, into the
 * user's view, which has the members of one attempt.
 */
public final class Membership {
  private Membership() {}

  /** Whether the observation is of an elastic job, and may still have ranks that are no members. */
  public static boolean appliesTo(Observation job) {
    return job.isElastic() && job.numNodes() == job.mostNodes();
  }

  /**
   * Keeps the ranks with these indexes. The reason for which another one waits becomes the job's.
   */
  public static Observation of(Observation job, List<Integer> indexes) {
    Observation.Builder members = job.withMembers(indexes).toBuilder();
    if (job.verdict().isEmpty() && job.reason().isEmpty()) {
      job.ranks().stream()
          .filter(rank -> !indexes.contains(rank.rank()))
          .flatMap(rank -> rank.lostContact().or(rank::waitingFor).stream())
          .findFirst()
          .ifPresent(members::reason);
    }
    return members.build();
  }

  /**
   * Stands in for the stored list where the client cannot read that. It takes a spare rank for a
   * member.
   */
  public static Optional<List<Integer>> guess(Observation job) {
    return Optional.of(
            job.ranks().stream().filter(Ranks::hasLog).map(RankObservation::rank).sorted().toList())
        .filter(started -> started.size() >= job.leastNodes());
  }
}
