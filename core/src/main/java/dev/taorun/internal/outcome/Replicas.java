package dev.taorun.internal.outcome;

import dev.taorun.model.JobId;
import dev.taorun.model.Replica;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A job's replicas, as a pure function of one observation. Every rank gets an entry. */
public final class Replicas {
  private Replicas() {}

  public static List<Replica> of(Observation job, boolean ended) {
    Map<Integer, RankObservation> seen = new HashMap<>();
    job.ranks().forEach(rank -> seen.put(rank.rank(), rank));
    List<Replica> replicas = new ArrayList<>();
    for (int index = 0; index < job.numNodes(); index++) {
      RankObservation rank = seen.get(index);
      if (rank != null) {
        replicas.add(present(rank));
      } else if (ended) {
        replicas.add(absent(job.jobId(), index, Replica.Phase.UNKNOWN).build());
      } else {
        Replica.Builder awaited = absent(job.jobId(), index, Replica.Phase.PENDING);
        job.reason().ifPresent(awaited::readinessIssue);
        replicas.add(awaited.build());
      }
    }
    return replicas;
  }

  /** The replicas of a job of which the platform has nothing left. */
  public static List<Replica> gone(JobId id, int numNodes) {
    return IntStream.range(0, numNodes)
        .mapToObj(rank -> absent(id, rank, Replica.Phase.UNKNOWN).build())
        .toList();
  }

  /** The later replicas, with what the earlier ones knew of ranks that have since been removed. */
  public static List<Replica> merge(List<Replica> earlier, List<Replica> later) {
    return later.stream()
        .map(
            replica ->
                replica.phase() == Replica.Phase.UNKNOWN && replica.rank() < earlier.size()
                    ? remembered(earlier.get(replica.rank()))
                    : replica)
        .toList();
  }

  private static Replica remembered(Replica last) {
    if (last.phase() == Replica.Phase.SUCCEEDED || last.phase() == Replica.Phase.FAILED) {
      return last;
    }
    Replica.Builder removed = Replica.builder(last.rank(), last.name(), Replica.Phase.UNKNOWN);
    last.node().ifPresent(removed::node);
    return removed.build();
  }

  private static Replica present(RankObservation rank) {
    Replica.Builder replica = Replica.builder(rank.rank(), rank.name(), phaseOf(rank));
    rank.node().ifPresent(replica::node);
    rank.lostContact().or(rank::waitingFor).ifPresent(replica::readinessIssue);
    return replica.build();
  }

  private static Replica.Builder absent(JobId id, int rank, Replica.Phase phase) {
    return Replica.builder(rank, id + "-" + rank, phase);
  }

  private static Replica.Phase phaseOf(RankObservation rank) {
    if (Ranks.hasFailed(rank)) {
      return Replica.Phase.FAILED;
    }
    if (Ranks.hasSucceeded(rank)) {
      return Replica.Phase.SUCCEEDED;
    }
    if (rank.lostContact().isPresent()) {
      return Replica.Phase.UNKNOWN;
    }
    return Ranks.hasStarted(rank) ? Replica.Phase.RUNNING : Replica.Phase.PENDING;
  }
}
