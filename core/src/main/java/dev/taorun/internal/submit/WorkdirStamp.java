package dev.taorun.internal.submit;

import dev.taorun.TaorunException;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The digest of a job's workdir when it was submitted. It is kept in the history and with the
 * results, so that a resume on any machine can warn that the code has changed.
 */
record WorkdirStamp(Path folder, String digest) {
  private static final int FORMAT_VERSION = 1;
  private static final String FILE = "workdir.json";

  static Optional<WorkdirStamp> of(JobSpec job) {
    return job.workdir().map(folder -> new WorkdirStamp(folder, Workdir.scan(folder).digest()));
  }

  static Location placeIn(Location results) {
    return new ResultsLayout(results).record(FILE);
  }

  byte[] encode() {
    return Records.encode(
        Fields.create().put("format_version", FORMAT_VERSION).put("sha256", digest));
  }

  /**
   * Returns a notice if the job that stored these results is known to have had a different workdir.
   */
  Optional<String> changeSince(Location results, History history, Stores stores) {
    String name = results.path().replaceFirst("/+$", "").replaceFirst(".*/", "");
    return earlierDigest(name, results, history, stores)
        .filter(earlier -> !earlier.equals(digest))
        .map(
            earlier ->
                "The workdir has changed since job %s was submitted. The new job gets %s as it is now."
                    .formatted(name, folder));
  }

  /**
   * A digest that cannot be read counts as unknown, because a notice is not worth failing the
   * submit for.
   */
  private static Optional<String> earlierDigest(
      String name, Location results, History history, Stores stores) {
    try {
      return recordOf(name, history)
          .flatMap(JobRecord::workdirDigest)
          .or(() -> storedDigest(placeIn(results), stores));
    } catch (TaorunException unreadable) {
      return Optional.empty();
    }
  }

  private static Optional<JobRecord> recordOf(String name, History history) {
    try {
      return history.find(new JobId(name));
    } catch (IllegalArgumentException notNamedAfterAJob) {
      return Optional.empty();
    }
  }

  private static Optional<String> storedDigest(Location file, Stores stores) {
    return stores
        .of(file)
        .stat(file)
        .map(stores::read)
        .map(
            json ->
                Records.decode(
                    json, file.toString(), FORMAT_VERSION, stamp -> stamp.text("sha256")));
  }
}
