package dev.taorun.workflow.plan;

import dev.taorun.model.JobState;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A group's whole state. It has all that a status shows, so reading one needs neither the group's
 * file nor its secrets.
 *
 * @param members in the order of the steps, with each sweep's best trial first
 * @param best the name of the best trial so far, of the first sweep
 */
public record Standing(
    JobState state, String message, List<Member> members, Optional<String> best) {
  public Standing canceled() {
    return new Standing(
        JobState.CANCELED,
        "The group was canceled",
        members.stream().map(member -> member.canceled("Canceled with its group")).toList(),
        best);
  }

  /** For a remark of the driver's, which has not stored the group's end. */
  public Standing saying(String remark) {
    return new Standing(state.hasEnded() ? JobState.RUNNING : state, remark, members, best);
  }

  public Standing with(String name, UnaryOperator<Member> change) {
    return new Standing(
        state,
        message,
        members.stream()
            .map(member -> member.name().equals(name) ? change.apply(member) : member)
            .toList(),
        best);
  }

  public Optional<Member> bestMember() {
    return members.stream().filter(member -> best.equals(Optional.of(member.name()))).findFirst();
  }

  /** Whether it has ended, and no job is left to cancel. */
  public boolean isOver() {
    return state.hasEnded() && active().isEmpty();
  }

  public List<Member> active() {
    return members.stream().filter(member -> member.fate().isActive()).toList();
  }
}
