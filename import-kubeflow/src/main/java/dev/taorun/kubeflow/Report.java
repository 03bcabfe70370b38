package dev.taorun.kubeflow;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Problem;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects what an import has to say, so that the user learns all of it in one run. */
final class Report {
  private final String source;
  private final Set<Problem> notes = new LinkedHashSet<>();
  private final Set<Problem> refusals = new LinkedHashSet<>();

  Report(String source) {
    this.source = source;
  }

  void note(String field, String message) {
    notes.add(Problem.of(oneLine(field), oneLine(message)));
  }

  void refuse(String field, String message) {
    refusals.add(new Problem(oneLine(field), oneLine(message), source));
  }

  /** A refusal after which the import cannot go on. It includes the earlier ones. */
  InvalidInputException fatal(String field, String message) {
    refuse(field, message);
    return new InvalidInputException(List.copyOf(refusals));
  }

  void requireNoRefusal() {
    if (!refusals.isEmpty()) {
      throw new InvalidInputException(List.copyOf(refusals));
    }
  }

  List<Problem> notes() {
    return List.copyOf(notes);
  }

  /** Keys and names are the user's text, and must not pass for a message of their own. */
  private static String oneLine(String text) {
    return text.replace("\n", "\\n");
  }
}
