package dev.taorun.internal.outcome;

import dev.taorun.model.LogLine;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Advisor.Advice;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What the end of one rank's log says about its failure. */
final class LogFindings {
  private static final Pattern EXCEPTION =
      Pattern.compile(Signatures.EXCEPTION.replace("[[:cntrl:]]", "\\r"));
  private static final Pattern COLOURS = Pattern.compile("\\e\\[[0-9;?]*[A-Za-z]");
  private static final int LAST_LINES = 10;
  private static final int TRACEBACK_LINES = 6;
  private static final int MAX_LINE_LENGTH = 1000;

  /**
   * A signature further than this above the last exception is about something that was survived.
   */
  private static final int SAME_FAILURE_LINES = 40;

  private final Advisor advisor;
  private final RankObservation rank;
  private final List<Line> lines;

  private record Line(String text, Optional<Signatures.Signature> signature) {
    boolean is(Signatures.Kind kind) {
      return signature.filter(found -> found.kind() == kind).isPresent();
    }
  }

  LogFindings(Advisor advisor, Observation job, RankObservation rank, List<String> tail) {
    this.advisor = advisor;
    this.rank = rank;
    // TAO reprints lines after a carriage return, with no newline.
    this.lines =
        tail.stream()
            .flatMap(line -> COLOURS.matcher(line).replaceAll("").lines())
            .filter(text -> !text.isBlank())
            .map(
                text ->
                    new Line(
                        text.substring(0, Math.min(text.length(), MAX_LINE_LENGTH)),
                        Signatures.find(text, job)))
            .filter(line -> !line.is(Signatures.Kind.NOISE))
            .toList();
  }

  /** The strongest finding that the log gives, if it gives any. */
  Optional<Finding> best() {
    OptionalInt hardware = last(line -> line.is(Signatures.Kind.HARDWARE));
    if (hardware.isPresent()) {
      return Optional.of(bySignature(Finding.Weight.HARDWARE, hardware.getAsInt()));
    }
    Finding.Weight weight =
        Ranks.failedByItself(rank) ? Finding.Weight.OWN_ERROR : Finding.Weight.ERROR_BEFORE_STOP;
    OptionalInt exception =
        last(line -> !line.is(Signatures.Kind.SECONDARY) && EXCEPTION.matcher(line.text()).find());
    OptionalInt secondary = last(line -> line.is(Signatures.Kind.SECONDARY));
    int from = exception.orElse(secondary.orElse(lines.size())) - SAME_FAILURE_LINES;
    OptionalInt known =
        exception.stream().anyMatch(this::isCause)
            ? exception
            : IntStream.range(Math.max(0, from), lines.size()).filter(this::isCause).findFirst();
    if (known.isPresent()) {
      return Optional.of(bySignature(weight, known.getAsInt()));
    }
    if (exception.isPresent()) {
      String text =
          lines.get(exception.getAsInt()).text().replaceFirst("^\\[rank\\d+]: ", "").strip();
      List<LogLine> traceback = upTo(exception.getAsInt(), TRACEBACK_LINES);
      return Optional.of(
          Finding.of(weight, Advice.program("The program raised " + text), rank.rank(), traceback));
    }
    return secondary.stream()
        .mapToObj(index -> bySignature(Finding.Weight.SECONDARY, index))
        .findFirst();
  }

  /** The log's last lines, for when nothing in it is known. */
  List<LogLine> lastLines() {
    return upTo(lines.size() - 1, LAST_LINES);
  }

  private boolean isCause(int index) {
    return lines.get(index).is(Signatures.Kind.PROGRAM)
        || lines.get(index).is(Signatures.Kind.INFRA);
  }

  private Finding bySignature(Finding.Weight weight, int index) {
    Signatures.Signature signature = lines.get(index).signature().orElseThrow();
    String hint = signature.kind() == Signatures.Kind.HARDWARE ? nameOfNode() : "";
    Advice advice = new Advice(signature.errorClass(), signature.suggestion() + hint);
    // A rank that only suffered from a peer's failure is not the root cause.
    OptionalInt culprit =
        signature.kind() == Signatures.Kind.SECONDARY
            ? OptionalInt.empty()
            : OptionalInt.of(rank.rank());
    return new Finding(weight, advice, culprit, upTo(index, 1));
  }

  private String nameOfNode() {
    String remedy =
        advisor.keyToAvoidNodes().map(", which %s can keep a job off"::formatted).orElse("");
    return rank.node().map(node -> " The node is " + node + remedy + ".").orElse("");
  }

  private OptionalInt last(Predicate<Line> test) {
    return IntStream.range(0, lines.size()).filter(index -> test.test(lines.get(index))).max();
  }

  private List<LogLine> upTo(int index, int count) {
    return lines.subList(Math.max(0, index + 1 - count), index + 1).stream()
        .map(line -> LogLine.of(rank.rank(), line.text()))
        .toList();
  }
}
