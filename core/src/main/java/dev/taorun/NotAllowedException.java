package dev.taorun;

import dev.taorun.model.Problem;
import java.util.List;

/**
 * A remote caller asked for something that is not its own, and that it was not allowed. Nothing was
 * created.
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
