package dev.taorun.internal.tracking;

import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.TrainingState;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import java.util.List;
import java.util.function.Supplier;

/** Adds a training's progress to a status: what the runner stored, else what rank 0's log says. */
record Progresses(Stores stores) {
  JobStatus addedTo(JobStatus status, Supplier<List<String>> endOfLog) {
    if (status.state() == JobState.PENDING || status.state() == JobState.UNKNOWN) {
      return status;
    }
    TrainingState stored = status.resultsDir().map(this::stored).orElse(TrainingState.UNKNOWN);
    return stored.addedTo(
        stored.progress().isPresent()
            ? status
            : TrainingState.ofLog(endOfLog.get()).addedTo(status));
  }

  /** Progress is an extra: a status is told without it, and without a complaint each time. */
  private TrainingState stored(Location folder) {
    try {
      return new StoredJob(stores, folder).trainingState();
    } catch (TaorunException e) {
      return TrainingState.UNKNOWN;
    }
  }
}
