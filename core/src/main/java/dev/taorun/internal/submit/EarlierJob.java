package dev.taorun.internal.submit;

import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import java.util.Optional;
import java.util.function.Function;

/**
 * The job that a new one resumes. What was noted at its submit is in this machine's history, or
 * else among its results.
 */
record EarlierJob(Location results, History history, Stores stores) {
  static Optional<EarlierJob> of(JobSpec job, History history, Stores stores) {
    return job.resumeFrom().stream()
        .reduce((older, newer) -> newer)
        .map(uri -> new EarlierJob(Location.parse(uri), history, stores));
  }

  String name() {
    return results.path().replaceFirst("/+$", "").replaceFirst(".*/", "");
  }

  Optional<JobRecord> record() {
    try {
      return history.find(new JobId(name()));
    } catch (IllegalArgumentException notNamedAfterAJob) {
      return Optional.empty();
    }
  }

  /** Reads one of the records among the results, if it is there. */
  <T> Optional<T> stored(String name, int formatVersion, Function<Fields, T> decoder) {
    Location file = new ResultsLayout(results).record(name);
    return stores
        .of(file)
        .stat(file)
        .map(stores::read)
        .map(json -> Records.decode(json, file.toString(), formatVersion, decoder));
  }
}
