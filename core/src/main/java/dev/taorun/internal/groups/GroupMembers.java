package dev.taorun.internal.groups;

import dev.taorun.internal.history.GroupRecord;
import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.model.JobId;
import dev.taorun.spi.Observation;
import java.util.Map;
import java.util.Optional;

/** Tells which of a group's members have started, even if another machine started them. */
public record GroupMembers(StoredGroup group) {
  /** Runs the submit unless the member has started. It finishes a submit that was cut off. */
  public void startOnce(JobId member, Runnable submit) {
    history()
        .groups()
        .exclusively(
            member,
            () -> {
              Optional<Observation> seen = group.session().observe(member);
              if (seen.isPresent() ? seen.get().submitIsUnfinished() : !hasLeftTraces(member)) {
                if (seen.isEmpty() && history().knows(member)) {
                  // A platform may keep the remains of a cut-off submit without showing them.
                  group.session().discard(member);
                }
                submit.run();
              } else {
                locate(member);
              }
            });
  }

  /**
   * Enters the member in the history, so that its id finds it. Returns false if no submit of it has
   * begun.
   */
  public boolean locate(JobId member) {
    if (history().knows(member)) {
      return true;
    }
    GroupRecord record = group.record();
    Optional<Observation> found =
        group.session().observe(member).or(() -> resultsOf(member).observe());
    found.ifPresent(
        job ->
            history()
                .create(
                    JobRecord.of(job, record.target())
                        .withSubmit(
                            record.origin(), Optional.empty(), Optional.empty(), Map.of())));
    return found.isPresent();
  }

  /**
   * A submit stores {@code job.json} before it creates the job, so that file alone proves nothing.
   */
  private boolean hasLeftTraces(JobId member) {
    return history()
            .find(member)
            .filter(job -> job.spec().isPresent() && !job.submitting())
            .isPresent()
        || resultsOf(member).hasRunOrWasCanceled();
  }

  private StoredJob resultsOf(JobId member) {
    return new StoredJob(group.stores(), ResultsLayout.of(group.root(), member));
  }

  private History history() {
    return group.jobs().history();
  }
}
