package dev.taorun.workflow.drive;

import dev.taorun.JobGroup;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.spi.Parallel;
import dev.taorun.workflow.plan.Member;
import dev.taorun.workflow.plan.Standing;
import java.util.List;

/**
 * Ends a group. It takes charge, so it needs no driver, and it needs none of the group's files or
 * secrets.
 */
public record Canceler(JobGroup group) {
  private static final int AT_ONCE = 8;

  /**
   * A group that has ended is left as it is, except that a cancel which was cut off is finished.
   */
  public void run() {
    Logbook logbook = new Logbook(group);

    Logbook.Charge charge = logbook.takeCharge();
    if (charge.found().standing().isOver()) {
      return;
    }
    Standing standing = charge.found().standing().canceled();
    // This is stored first, so that a driver which is submitting a job sees it afterwards.
    charge.save(standing);
    List<Member> active = standing.active();
    List<Member> ended = Parallel.map(active, AT_ONCE, this::cancel);
    for (Member member : ended) {
      standing = standing.with(member.name(), unused -> member);
    }
    charge.save(standing);
    logbook.note(logbook.read());
    group.withdrawSecrets();
  }

  private Member cancel(Member member) {
    JobId id = group.memberId(member.name());
    if (!group.locate(id)) {
      return member.ended(member.seen().saying(JobState.CANCELED, ""));
    }
    JobStatus status = group.client().cancel(id);
    // A trial's value is read by a driver, so one that has just completed is left for a resume to
    // count.
    return status.state() == JobState.COMPLETE && member.trial().isPresent()
        ? member.awaitingCount()
        : member.ended(member.seen().saying(status.state(), status.message()));
  }
}
