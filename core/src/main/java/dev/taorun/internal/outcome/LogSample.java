package dev.taorun.internal.outcome;

import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses the ranks of a very large job whose logs are read first. */
public final class LogSample {
  static final int SIZE = 256;

  private LogSample() {}

  /**
   * Half are the ranks that failed first, and the others are spread evenly, from rank 0. A small
   * job's sample has all its ranks.
   */
  public static List<RankObservation> of(Observation job) {
    List<RankObservation> all = job.ranks();
    if (all.size() <= SIZE) {
      return all;
    }
    int half = SIZE / 2;
    return Stream.concat(
            Ranks.inOrderOfBlame(job).stream().limit(half),
            IntStream.range(0, half).mapToObj(i -> all.get(i * all.size() / half)))
        .distinct()
        .toList();
  }
}
