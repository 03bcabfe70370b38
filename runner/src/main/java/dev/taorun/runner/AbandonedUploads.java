package dev.taorun.runner;

import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.model.Location;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Frees what a killed runner's unfinished uploads hold in the store. It looks only in the folders
 * of jobs, because others may be writing below an output's own URI.
 */
record AbandonedUploads(RankContext context) {
  /** Discards this rank's own, at a time when it is not uploading. */
  void discardOwn() {
    context.results().ifPresent(this::discardOwn);
  }

  /** Discards those of the jobs that this one resumes. One rank does that for all. */
  void discardOfEarlierJobs() {
    if (context.rank() == 0) {
      context.plan().resumeFrom().forEach(folder -> discard(folder, location -> true));
    }
  }

  private void discardOwn(ResultsLayout layout) {
    int rank = context.rank();
    List<String> places =
        Stream.concat(
                Stream.of(layout.held(rank)),
                context.plan().outputs().stream()
                    .map(output -> layout.destination(output.output(), rank)))
            .map(place -> place.asFolder().toString())
            .toList();
    discard(layout.folder(), location -> places.stream().anyMatch((location + "/")::startsWith));
  }

  private void discard(Location folder, Predicate<Location> isAbandoned) {
    try {
      if (context.hasOutputs()) {
        context.stores().of(folder).discardUnfinishedWrites(folder, isAbandoned);
      }
    } catch (TaorunException e) {
      // Many policies do not allow this, and the job loses nothing by it.
      System.err.println(Failures.describe(e));
    }
  }
}
