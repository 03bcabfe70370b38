package dev.taorun.internal.outcome;

import static java.util.Comparator.comparingInt;

import dev.taorun.internal.outcome.Signatures.Kind;
import dev.taorun.spi.Observation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells the cause from its consequences, among the last lines that a command printed. */
record Errors(List<Line> lines) {
  /** The summary of Weights and Biases and the source lines of a traceback only look like it. */
  private static final Pattern PROGRESS =
      Pattern.compile(
          "(?i)^(?!wandb:|(\\[\\w+]: )? {4}).*?(\\b(epoch|step|iter|iteration|batch|loss)['\":= \\[]+\\d|\\d ?(it/s|s/it))");

  /** Reads the lines that have fewer than this many different reports of progress after them. */
  static Errors afterProgress(int reports, List<String> output, Observation job) {
    Set<String> progress = new HashSet<>();
    int from = output.size();
    while (from > 0 && progress.size() < reports) {
      String line = output.get(--from);
      if (PROGRESS.matcher(line).find()) {
        progress.add(line);
      }
    }
    return new Errors(Line.read(output.subList(from, output.size()), job));
  }

  /**
   * The line that best says what went wrong in this rank itself: a known message, or failing that
   * an exception.
   */
  Optional<Line> cause() {
    List<Line> chain = lastOwnExceptions();
    if (chain.isEmpty()) {
      return first(Line::isExactCause).or(() -> first(Line::isCause));
    }
    Line last = chain.get(chain.size() - 1);
    List<Line> message = lines.subList(indexOf(last), lines.size());
    Optional<Line> exact =
        Stream.concat(chain.stream(), message.stream()).filter(Line::isExactCause).findFirst();
    // Only a symptom is explained by what came before it. Above any other exception, a known
    // message is about something that the program survived.
    Optional<Line> symptom =
        Stream.concat(chain.stream(), message.stream()).filter(Line::isCause).findFirst();
    return exact
        .or(() -> symptom.flatMap(unused -> first(Line::isExactCause)))
        .or(() -> symptom)
        .or(() -> Optional.of(last));
  }

  /** The last exception that no peer caused, after those that it was raised in handling. */
  private List<Line> lastOwnExceptions() {
    List<Line> own = List.of();
    List<Line> chain = new ArrayList<>();
    for (Line line : lines) {
      if (line.raised() && line.crash().isEmpty()) {
        if (!line.chained()) {
          chain.clear();
        }
        chain.add(line);
        if (line.isCause() || chain.stream().noneMatch(Line::isEcho)) {
          own = List.copyOf(chain);
        }
      }
    }
    return own;
  }

  Optional<Line> crash() {
    return first(line -> line.crash().isPresent());
  }

  /** Of the lines that only blame a peer, the one whose advice says the most. */
  Optional<Line> echo() {
    return lines.stream()
        .filter(Line::isEcho)
        .min(comparingInt(line -> line.signature().orElseThrow().position()));
  }

  /** Whether a process of the rank failed because of a peer, and did not merely warn of it. */
  boolean failedOfPeer() {
    return first(line -> line.is(Kind.TIMEOUT) || (line.isEcho() && line.raised())).isPresent();
  }

  boolean followsAnEcho(Line line) {
    return lines.subList(0, indexOf(line)).stream().anyMatch(Line::isEcho);
  }

  /** A fault that the program may have survived, or that may have followed from another. */
  Optional<Line> suspicion() {
    return first(line -> line.is(Kind.SUSPECT))
        .or(() -> first(line -> line.is(Kind.SEQUEL)))
        .or(this::lastingRetry);
  }

  /** A failed try to connect, if the log ends with it or the connection was never made. */
  private Optional<Line> lastingRetry() {
    return first(line -> line.is(Kind.RETRY))
        .filter(
            unused ->
                lines.get(lines.size() - 1).is(Kind.RETRY)
                    || first(line -> line.text().contains("while trying to connect")).isPresent());
  }

  Optional<Line> first(Predicate<Line> test) {
    return lines.stream().filter(test).findFirst();
  }

  /** The line, after as many of those before it as make up the count. */
  List<Line> upTo(Line line, int count) {
    int end = indexOf(line) + 1;
    return lines.subList(Math.max(0, end - count), end);
  }

  /** The line, and as many of those after it as make up the count. */
  List<Line> from(Line line, int count) {
    int start = indexOf(line);
    return lines.subList(start, Math.min(lines.size(), start + count));
  }

  /** Equal lines mean the same, so the first stands for them all. */
  private int indexOf(Line line) {
    return lines.indexOf(line);
  }
}
