package dev.taorun;

import static java.util.stream.Collectors.joining;

import dev.taorun.model.Problem;
import java.util.List;

/** The job or the arguments of a call are wrong. Nothing was created. */
public final class InvalidInputException extends TaorunException {
  private static final int MAX_DESCRIBED = 100;

  private final List<Problem> problems;

  public InvalidInputException(List<Problem> problems) {
    super(describe(problems));
    this.problems = List.copyOf(problems);
  }

  public InvalidInputException(String field, String message) {
    this(List.of(Problem.of(field, message)));
  }

  /** Every problem that was found, not only the first. */
  public List<Problem> problems() {
    return problems;
  }

  static String describe(List<Problem> problems) {
    if (problems.size() == 1) {
      return problems.get(0).toString();
    }
    return problems.stream()
        .limit(MAX_DESCRIBED)
        .map(problem -> "\n  " + problem)
        .collect(
            joining(
                "",
                problems.size() + " problems:",
                problems.size() > MAX_DESCRIBED ? "\n  and more" : ""));
  }
}
