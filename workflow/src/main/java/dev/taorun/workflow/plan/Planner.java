package dev.taorun.workflow.plan;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.taorun.model.JobState;
import dev.taorun.workflow.definition.Definition;
import dev.taorun.workflow.definition.Step;
import dev.taorun.workflow.definition.Sweep;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Says what a group's members should be next, given what they are.
 *
 * @param usualSeed the seed of a sweep that names none
 */
public record Planner(Definition definition, long usualSeed) {
  /** The state before any driver has looked at it. */
  public Standing start(List<Member> members) {
    return new Standing(
        JobState.PENDING,
        "The group was submitted",
        definition.steps().stream()
            .flatMap(step -> membersOf(step, members).stream())
            // A plain sweep has no step for which a member could stand until its first trial.
            .filter(member -> !member.name().isEmpty())
            .toList(),
        Optional.empty());
  }

  public Standing next(List<Member> members) {
    Map<String, Outcome> outcomes = new LinkedHashMap<>();
    List<Member> next = new ArrayList<>();
    for (Step step : definition.steps()) {
      List<Member> own = advance(step, membersOf(step, members), outcomes);
      outcomes.put(step.name(), Outcome.of(step, own));
      next.addAll(own);
    }
    Optional<String> best =
        definition.steps().stream()
            .filter(step -> step.sweep().isPresent())
            .findFirst()
            .flatMap(step -> requireNonNull(outcomes.get(step.name())).result())
            .map(Member::name);
    return new Standing(stateOf(outcomes.values(), next), messageOf(outcomes), next, best);
  }

  /**
   * Reopens what did not complete in a group that has ended.
   *
   * @param hasJob tells whether a member's job was ever submitted
   */
  public Standing reopened(List<Member> members, Predicate<Member> hasJob) {
    List<Member> reopened = new ArrayList<>();
    for (Step step : definition.steps()) {
      List<Member> own = membersOf(step, members);
      // A sweep that has a result has recorded its failures, and would only repeat them.
      boolean hasResult = Outcome.of(step, own).result().isPresent();
      boolean isComplete =
          Outcome.of(step, own).kind() == Outcome.Kind.COMPLETE
              && own.stream()
                  .noneMatch(
                      member -> member.fate() == Fate.CANCELED || member.fate() == Fate.SKIPPED);
      own.forEach(
          member ->
              reopened.add(
                  isComplete || (hasResult && member.fate() == Fate.FAILED)
                      ? member
                      : member.again(needsNewJob(member) && hasJob.test(member))));
    }
    return start(reopened);
  }

  private static boolean needsNewJob(Member member) {
    return member.fate() == Fate.FAILED || member.fate() == Fate.CANCELED;
  }

  /** The member that a complete step stands for. */
  public Member resultOf(String step, List<Member> members) {
    Step named = definition.step(step);
    return Outcome.of(named, membersOf(named, members)).result().orElseThrow();
  }

  private static List<Member> membersOf(Step step, List<Member> members) {
    List<Member> own =
        members.stream().filter(member -> member.step().equals(step.name())).toList();
    return own.isEmpty() ? List.of(Member.waiting(step.name())) : own;
  }

  private List<Member> advance(Step step, List<Member> own, Map<String, Outcome> earlier) {
    List<String> failed = needsThatAre(Outcome.Kind.FAILED, step, earlier);
    List<String> open = needsThatAre(Outcome.Kind.OPEN, step, earlier);
    if (!failed.isEmpty()) {
      return changeWaiting(
          own,
          member ->
              member.canceled(
                  "Skipped, since " + String.join(" and ", failed) + " did not complete"));
    }
    if (!open.isEmpty()) {
      return changeWaiting(
          own,
          member ->
              member.in(Fate.WAITING, JobState.PENDING, "Waits for " + String.join(" and ", open)));
    }
    if (step.sweep().isEmpty()) {
      return changeWaiting(own, member -> member.in(Fate.LIVE, JobState.PENDING, "Starting"));
    }
    Sweep sweep = step.sweep().get();
    List<Member> trials = own.stream().filter(member -> member.trial().isPresent()).toList();
    return new Trials(step.name(), sweep, new Trials(step.name(), sweep, trials).next(usualSeed))
        .ranked();
  }

  private static List<String> needsThatAre(
      Outcome.Kind kind, Step step, Map<String, Outcome> outcomes) {
    return step.needs().stream()
        .filter(name -> requireNonNull(outcomes.get(name)).kind() == kind)
        .toList();
  }

  private static List<Member> changeWaiting(List<Member> members, UnaryOperator<Member> change) {
    return members.stream()
        .map(member -> member.fate() == Fate.WAITING ? change.apply(member) : member)
        .toList();
  }

  private static JobState stateOf(Collection<Outcome> outcomes, List<Member> members) {
    if (outcomes.stream().anyMatch(outcome -> outcome.kind() == Outcome.Kind.OPEN)) {
      return members.stream().allMatch(member -> member.seen().state() == JobState.PENDING)
          ? JobState.PENDING
          : JobState.RUNNING;
    }
    return outcomes.stream().allMatch(outcome -> outcome.kind() == Outcome.Kind.COMPLETE)
        ? JobState.COMPLETE
        : JobState.ERROR;
  }

  private String messageOf(Map<String, Outcome> outcomes) {
    if (!definition.isPipeline()) {
      return requireNonNull(outcomes.get("")).message();
    }
    long complete =
        outcomes.values().stream()
            .filter(outcome -> outcome.kind() == Outcome.Kind.COMPLETE)
            .count();
    if (complete == outcomes.size()) {
      return "All " + complete + " steps are complete";
    }
    Map.Entry<String, Outcome> notable =
        outcomes.entrySet().stream()
            .filter(step -> step.getValue().kind() != Outcome.Kind.COMPLETE)
            .min(comparing(step -> step.getValue().kind() != Outcome.Kind.FAILED))
            .orElseThrow();
    return "%d of %d steps are complete. Step %s%s: %s"
        .formatted(
            complete,
            outcomes.size(),
            notable.getKey(),
            notable.getValue().kind() == Outcome.Kind.FAILED ? " failed" : "",
            notable.getValue().message());
  }
}
