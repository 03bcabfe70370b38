package dev.taorun.internal.server;

import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.history.Receipts;
import dev.taorun.internal.outcome.Statuses;
import dev.taorun.internal.tracking.JobView;
import dev.taorun.internal.tracking.Jobs;
import dev.taorun.internal.tracking.TrackedJob;
import dev.taorun.internal.tracking.Tracker;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Origin;
import dev.taorun.spi.Platform;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Records the outcome of each caller's job on one target, and passes it to the announcer. A look at
 * a job may fail at any point, and is safe to repeat. Only one thread may use this class.
 */
final class EndRecorder implements Agenda.Work {
  private final Platform.Session session;
  private final Jobs jobs;
  private final History history;
  private final Receipts receipts;
  private final Announcer announcer;

  /** The last observation of each ended job, kept until its outcome is saved in the history. */
  private final Map<JobId, Observation> lastWords = new HashMap<>();

  /** The jobs that an earlier look found to have disappeared with no outcome. */
  private final Set<JobId> missing = new HashSet<>();

  /** The jobs whose outcome was settled while the platform still had them. */
  private final Set<JobId> settled = new HashSet<>();

  EndRecorder(Platform.Session session, Jobs jobs, Receipts receipts, Announcer announcer) {
    this.session = session;
    this.jobs = jobs;
    this.history = jobs.history();
    this.receipts = receipts;
    this.announcer = announcer;
  }

  /**
   * Takes note of a job that had ended when the platform removed it, and returns whether that is
   * news. A settled job must not be recorded again, because its user may just have deleted it.
   */
  boolean noteRemoval(Observation last) {
    if (settled.remove(last.jobId())) {
      return false;
    }
    remember(last);
    return true;
  }

  private void remember(Observation last) {
    lastWords.put(last.jobId(), last);
  }

  @Override
  public Agenda.Next lookAt(JobId id, Optional<Observation> live) {
    Agenda.Next next = live.map(this::lookAtLive).orElseGet(() -> lookAtGone(id));
    if (next == Agenda.Next.NEVER) {
      lastWords.remove(id);
      missing.remove(id);
      live.ifPresent(job -> settled.add(id));
    }
    return next;
  }

  private Agenda.Next lookAtLive(Observation job) {
    // Its submit may yet fail and be undone.
    if (job.submitIsUnfinished()) {
      return Agenda.Next.ON_CHANGE;
    }
    if (!Statuses.of(job).state().hasEnded()) {
      adopt(job);
      return Agenda.Next.ON_CHANGE;
    }
    remember(job);
    TrackedJob tracked = track(job.jobId());
    // A listing omits the details that come from the platform's events, so observe the job in full
    // if it still exists.
    Supplier<JobView> inFull =
        () -> new Tracker(tracked).update(Optional.of(session.observe(job.jobId()).orElse(job)));
    announceIfFinal(job.origin(), tracked.settledView().orElseGet(inFull));
    adopt(job);
    return tracked.settledView().isPresent() ? Agenda.Next.NEVER : Agenda.Next.SOON;
  }

  private Agenda.Next lookAtGone(JobId id) {
    Observation last = lastWords.get(id);
    if (last != null) {
      if (history.find(id).flatMap(EndRecorder::finalOutcomeOf).isEmpty()) {
        announceIfFinal(last.origin(), new Tracker(track(id)).update(Optional.of(last)));
      }
      adopt(last);
      if (history.find(id).flatMap(JobRecord::outcome).isEmpty()) {
        return Agenda.Next.SOON;
      }
      lastWords.remove(id);
    }
    return history.find(id).map(this::lookAtRecord).orElse(Agenda.Next.IF_IT_RETURNS);
  }

  private Agenda.Next lookAtRecord(JobRecord record) {
    Optional<String> owner = record.origin().owner();
    Optional<JobRecord.Outcome> outcome = finalOutcomeOf(record);
    if (owner.isEmpty() || outcome.isPresent()) {
      owner.ifPresent(user -> announcer.announce(user, outcome.orElseThrow().status()));
      return Agenda.Next.NEVER;
    }
    if (record.submitting() && !record.cancelRequested()) {
      return Agenda.Next.SOON;
    }
    if (!record.target().equals(session.target()) || receipts.wasAnnounced(record.id())) {
      return Agenda.Next.NEVER;
    }
    // Ask the platform again, because the job may have been created after it was listed.
    JobView view = new Tracker(track(record.id())).update(session.observe(record.id()));
    // A job counts as lost only at the second look, because its last observation can arrive just
    // after the job is found to be gone.
    boolean lost = view.status().state() == JobState.UNKNOWN && !missing.add(record.id());
    if (!view.isFinal() && !lost) {
      return Agenda.Next.SOON;
    }
    announcer.announce(owner.get(), view.status());
    return Agenda.Next.NEVER;
  }

  /** Adds a fully created job to the history, even if another replica submitted it. */
  private void adopt(Observation job) {
    job.origin().request().ifPresent(request -> receipts.add(request, job.jobId()));
    if (history.find(job.jobId()).filter(record -> !record.submitting()).isEmpty()) {
      history.update(JobRecord.of(job, session.target()), record -> record.withSubmitting(false));
    }
  }

  private void announceIfFinal(Origin origin, JobView view) {
    if (view.isFinal()) {
      announcer.announce(origin.owner().orElseThrow(), view.status());
    }
  }

  private TrackedJob track(JobId id) {
    return jobs.on(session.target(), id);
  }

  private static Optional<JobRecord.Outcome> finalOutcomeOf(JobRecord record) {
    return record.outcome().filter(outcome -> !outcome.isProvisional());
  }
}
