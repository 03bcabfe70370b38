package dev.taorun.workflow.plan;

import static java.util.stream.Collectors.joining;

import dev.taorun.model.JobState;
import dev.taorun.workflow.definition.Step;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A step's job, or a trial. A step that has not begun has one member, which stands for all that it
 * will have.
 *
 * @param run counts its jobs from 1, since a resume gives it a new one
 * @param resumesFrom the earlier runs whose outputs its job starts with
 */
public record Member(
    String step,
    Optional<Trial> trial,
    int run,
    List<Integer> resumesFrom,
    Fate fate,
    Sighting seen) {
  static Member waiting(String step) {
    return new Member(step, Optional.empty(), 1, List.of(), Fate.WAITING, Sighting.before(""));
  }

  static Member of(String step, Trial trial) {
    return new Member(
        step, Optional.of(trial), 1, List.of(), Fate.LIVE, Sighting.before("Starting"));
  }

  /** What follows the group's id in that of its job. */
  public String name() {
    return nameOfRun(run);
  }

  public String nameOfRun(int number) {
    return Stream.of(
            Step.slugOf(step),
            trial.map(own -> Integer.toString(own.number())).orElse(""),
            number > 1 ? "r" + number : "")
        .filter(part -> !part.isEmpty())
        .collect(joining("-"));
  }

  public Score score() {
    return seen.score();
  }

  Member in(Fate newFate, JobState state, String message) {
    return with(newFate, seen.saying(state, message));
  }

  /** Has an active member canceled, and a waiting one never start. */
  public Member canceled(String why) {
    return switch (fate) {
      case LIVE -> in(Fate.CANCELING, seen.state(), why);
      case WAITING -> in(Fate.SKIPPED, JobState.CANCELED, why);
      default -> this;
    };
  }

  /**
   * For a trial that completed while no driver looked. A resume reads its value, and does not run
   * it again.
   */
  public Member awaitingCount() {
    return in(Fate.SKIPPED, JobState.COMPLETE, "It completed as its group was canceled");
  }

  /** One that is being stopped keeps its reason, and the score for which it was stopped. */
  public Member running(Sighting now) {
    return fate == Fate.LIVE ? with(fate, now) : this;
  }

  public Member ended(Sighting last) {
    if (last.state() == JobState.COMPLETE) {
      return trial.isEmpty() || last.score().value().isPresent()
          ? with(Fate.COMPLETE, last)
          : with(Fate.FAILED, last.saying(last.state(), whyNoValue(last.score())));
    }
    return switch (fate) {
      case STOPPING ->
          in(score().diverged() ? Fate.FAILED : Fate.STOPPED, JobState.CANCELED, seen.message());
      case CANCELING -> in(Fate.CANCELED, JobState.CANCELED, seen.message());
      default -> with(last.state() == JobState.CANCELED ? Fate.CANCELED : Fate.FAILED, last);
    };
  }

  static String whyNoValue(Score score) {
    if (score.diverged()) {
      return "Its metric became NaN or infinite";
    }
    return score.otherNames().isEmpty()
        ? "It reported no metric at all; see docs/metrics.md for the ways to report one"
        : "It did not report the sweep's metric, but only " + String.join(", ", score.otherNames());
  }

  /** Lets a member that did not complete run again, from the outputs that it left. */
  Member again(boolean hasJob) {
    if (fate == Fate.SKIPPED) {
      return in(Fate.WAITING, JobState.PENDING, "Waits for a free slot");
    }
    if (fate != Fate.FAILED && fate != Fate.CANCELED) {
      return this;
    }
    boolean startsAfresh = seen.state() == JobState.COMPLETE || score().diverged();
    List<Integer> earlier =
        startsAfresh
            ? List.of()
            : Stream.concat(resumesFrom.stream(), Stream.of(run).filter(unused -> hasJob)).toList();
    return new Member(
        step,
        trial,
        hasJob ? run + 1 : run,
        earlier,
        Fate.WAITING,
        new Sighting(
            JobState.PENDING,
            "Waits for a free slot",
            Map.of(),
            startsAfresh ? Score.NONE : score()));
  }

  private Member with(Fate newFate, Sighting now) {
    return new Member(step, trial, run, resumesFrom, newFate, now);
  }
}
