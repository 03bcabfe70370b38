package dev.taorun.internal.submit;

import dev.taorun.TaorunException;
import dev.taorun.internal.bundle.Archive;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.protocol.WorkdirArchive;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The digest of a job's workdir when it was submitted. It is kept in the history and with the
 * results, so that a resume on any machine can warn that the code has changed.
 */
record WorkdirStamp(Path folder, String digest) {

  static WorkdirStamp of(Workdir workdir) {
    return new WorkdirStamp(workdir.root(), workdir.digest());
  }

  byte[] encode(Archive archive) {
    return new WorkdirArchive.Description(digest, Optional.of(archive.sha256())).encode();
  }

  /** Returns a notice if the earlier job is known to have had a different workdir. */
  Optional<String> changeSince(EarlierJob earlier) {
    return digestOf(earlier)
        .filter(before -> !before.equals(digest))
        .map(
            before ->
                "The workdir has changed since job %s was submitted. The new job gets %s as it is now."
                    .formatted(earlier.name(), folder));
  }

  /**
   * A digest that cannot be read counts as unknown, because a notice is not worth failing the
   * submit for.
   */
  private static Optional<String> digestOf(EarlierJob earlier) {
    try {
      return earlier
          .record()
          .flatMap(JobRecord::workdirDigest)
          .or(
              () ->
                  earlier
                      .stored(
                          WorkdirArchive.RECORD,
                          WorkdirArchive.FORMAT_VERSION,
                          WorkdirArchive.Description::decode)
                      .map(WorkdirArchive.Description::digest));
    } catch (TaorunException unreadable) {
      return Optional.empty();
    }
  }
}
