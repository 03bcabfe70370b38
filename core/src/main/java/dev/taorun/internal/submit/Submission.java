package dev.taorun.internal.submit;

import dev.taorun.PlatformException;
import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.launch.LaunchPlanner;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.Platform;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Carries out the plan of a job that is already in the history. Afterwards the job has started, or
 * has been canceled, or has been removed without a trace.
 */
record Submission(
    JobRecord record,
    LaunchPlanner.Planned planned,
    Platform.Session session,
    Stores stores,
    History history,
    Consumer<String> notices) {

  /**
   * Stores the records and the archives under the results root, and then starts the job.
   *
   * @param keepLocally adds to the history what a resume or a rerun needs beside the record
   */
  void carryOut(Runnable keepLocally, Map<Location, byte[]> records, Archives archives) {
    boolean started;
    try {
      keepLocally.run();
      // This write is also the proof that the results root is writable.
      records.forEach(stores::write);
      archives.store(stores, planned.root());
      started = session.plan(planned.launch()).submitUnless(this::isCanceled);
    } catch (TaorunException e) {
      throw undo(e, records.keySet());
    }
    if (started && !isCanceled()) {
      tolerantly(() -> history.update(record, stored -> stored.withSubmitting(false)));
    } else {
      withdraw();
    }
  }

  /** A record that cannot be read cannot have been marked by a cancel either. */
  private boolean isCanceled() {
    try {
      return history.find(record.id()).filter(JobRecord::cancelRequested).isPresent();
    } catch (TaorunException unreadable) {
      return false;
    }
  }

  /**
   * Cancels the job. Its record stays marked as submitting, so that a later cancel can finish any
   * step that fails here.
   */
  private void withdraw() {
    notices.accept("Job " + record.id() + " was canceled while it was being submitted.");
    tolerantly(() -> history.update(record, stored -> stored.withCancelRequested(true)));
    session.cancel(record.id());
    // Mark the results here, because whoever canceled the job may have no credentials for them.
    planned
        .root()
        .map(root -> new StoredJob(stores, ResultsLayout.of(root, record.id())))
        .ifPresent(results -> tolerantly(results::markCanceled));
  }

  private TaorunException undo(TaorunException failure, Set<Location> records) {
    if (failure instanceof PlatformException lost && lost.mayHaveActed()) {
      return PlatformException.unanswered(
          failure.getMessage()
              + "\nThe job may exist all the same: check with 'taorun status "
              + record.id()
              + "'.",
          failure);
    }
    history.deleteUnlessCanceled(record.id());
    // If the submit can be repeated, its records may be shared with another try that
    // succeeded.
    boolean mayBeNeeded = planned.launch().isRepeatable() || isCanceled();
    if (!mayBeNeeded && !(failure instanceof StorageException storage && storage.isUnreachable())) {
      records.forEach(stores::deleteIfAllowed);
    }
    return failure;
  }

  /**
   * Turns a failure into a notice. The job exists by now, so an error would only lead the user to
   * submit it again.
   */
  private void tolerantly(Runnable step) {
    try {
      step.run();
    } catch (TaorunException e) {
      notices.accept(String.valueOf(e.getMessage()));
    }
  }
}
