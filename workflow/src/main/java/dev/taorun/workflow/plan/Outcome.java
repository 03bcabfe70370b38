package dev.taorun.workflow.plan;

import dev.taorun.workflow.definition.Step;
import java.util.List;
import java.util.Optional;

/**
 * How a step stands.
 *
 * @param result the member whose results later steps get
 */
public record Outcome(Kind kind, String message, Optional<Member> result) {
  /** A step has failed only once none of its jobs is left running. */
  public enum Kind {
    OPEN,
    COMPLETE,
    FAILED
  }

  static Outcome of(Step step, List<Member> own) {
    if (step.sweep().isPresent() && own.get(0).trial().isPresent()) {
      return new Trials(step.name(), step.sweep().get(), own).outcome();
    }
    Member only = own.get(0);
    Kind kind =
        only.fate() == Fate.COMPLETE
            ? Kind.COMPLETE
            : only.fate().isOver() ? Kind.FAILED : Kind.OPEN;
    return new Outcome(
        kind, only.seen().message(), Optional.of(only).filter(unused -> kind == Kind.COMPLETE));
  }
}
