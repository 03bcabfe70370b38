package dev.taorun.internal.outcome;

import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.protocol.StackDump;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The end of a rank's log, divided at the point where the wrapper began to stop the command. Errors
 * after that point come from the stop, so they explain nothing.
 *
 * @param output what the last attempt printed before that point
 * @param dump the lines from the first stack that the wrapper had a Python process print
 */
public record LogEnd(List<String> output, List<String> dump) {
  /** How many lines of each log a diagnosis reads. */
  public static final int USUAL_LINES = 200;

  /** How many it reads of a log whose end is {@linkplain #isCrowded crowded}. */
  public static final int MOST_LINES = 2000;

  private static final Pattern COLOURS = Pattern.compile("\\e\\[[0-9;?]*[A-Za-z]");
  private static final Pattern NEW_ATTEMPT = Pattern.compile("^taorun: attempt \\d+ begins");
  private static final String STOPPING = "taorun: " + Activity.STOPPING.opening();

  /**
   * Whether the usual number of lines is too few. Each process of a rank prints its own stacks, and
   * together they can push the error that came before them out of the tail.
   */
  public static boolean isCrowded(List<String> tail) {
    return tail.size() >= USUAL_LINES
        && tail.stream()
            .anyMatch(
                line -> line.contains(StackDump.END) || line.contains("most recent call first"));
  }

  static LogEnd of(List<String> tail) {
    // TAO reprints lines after a carriage return, with no newline.
    List<String> all =
        tail.stream()
            .flatMap(line -> COLOURS.matcher(line).replaceAll("").lines())
            .filter(line -> !line.isBlank())
            .toList();
    int attempt = where(all, NEW_ATTEMPT.asPredicate()).max().orElse(0);
    List<String> lines = all.subList(attempt, all.size());
    int begin = firstWith(StackDump.BEGIN, lines);
    // The tail may start in the middle of the stacks.
    int dumpFrom = firstWith(StackDump.END, lines) < begin ? 0 : begin;
    int stop = Math.min(firstWith(STOPPING, lines), dumpFrom);
    return new LogEnd(lines.subList(0, stop), lines.subList(dumpFrom, lines.size()));
  }

  private static int firstWith(String text, List<String> lines) {
    return where(lines, line -> line.contains(text)).findFirst().orElse(lines.size());
  }

  private static IntStream where(List<String> lines, Predicate<String> test) {
    return IntStream.range(0, lines.size()).filter(index -> test.test(lines.get(index)));
  }
}
