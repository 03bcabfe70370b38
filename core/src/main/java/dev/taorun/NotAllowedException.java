package dev.taorun;

import dev.taorun.model.Problem;
import java.util.List;

/**
 * A policy has refused the job, or a remote caller asked for something that it is not allowed.
 * Nothing was created.
 */
public final class NotAllowedException extends TaorunException {
  private final List<Problem> problems;

  public NotAllowedException(List<Problem> problems) {
    super(InvalidInputException.describe(problems));
    this.problems = List.copyOf(problems);
  }

  public List<Problem> problems() {
    return problems;
  }
}
