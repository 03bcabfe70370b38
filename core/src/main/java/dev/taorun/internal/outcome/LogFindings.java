package dev.taorun.internal.outcome;

import dev.taorun.internal.outcome.Finding.Weight;
import dev.taorun.internal.outcome.Signatures.Kind;
import dev.taorun.model.LogLine;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Advisor.Advice;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** What the end of one rank's log says about its failure. */
final class LogFindings {
  private static final int LAST_LINES = 10;
  private static final int TRACEBACK_LINES = 6;

  /** An error with this many reports of progress after it was probably survived. */
  private static final int PROGRESS_AFTER_FEW = 3;

  /** The other workers of a rank go on for a moment after one has failed, but not for this long. */
  private static final int PROGRESS_AFTER_MANY = 30;

  private final Advisor advisor;
  private final Observation job;
  private final RankObservation rank;
  private final LogEnd log;
  private final Errors errors;

  LogFindings(Advisor advisor, Observation job, RankObservation rank, List<String> tail) {
    this.advisor = advisor;
    this.job = job;
    this.rank = rank;
    this.log = LogEnd.of(tail);
    this.errors = Errors.afterProgress(PROGRESS_AFTER_FEW, log.output(), job);
  }

  RankObservation rank() {
    return rank;
  }

  Errors errors() {
    return errors;
  }

  /** The stacks of the rank's workers, as they stood when the wrapper stopped them. */
  List<PythonStack> stacks() {
    return PythonStack.ofWorkers(log.dump());
  }

  /** The strongest finding that the log gives, if it gives any. */
  Optional<Finding> best() {
    Weight own = Ranks.failedByItself(rank) ? Weight.OWN_ERROR : Weight.ERROR_BEFORE_STOP;
    return errors
        .first(line -> line.is(Kind.HARDWARE))
        .map(line -> bySignature(Weight.HARDWARE, errors, line))
        .or(() -> errors.cause().map(line -> byCause(weightOf(line, own), errors, line)))
        .or(() -> errors.crash().flatMap(line -> byCrash(own, line)))
        .or(() -> errors.suspicion().map(line -> bySignature(Weight.SUSPICION, errors, line)))
        .or(() -> errors.echo().map(this::byEcho))
        .or(this::byEarlierError);
  }

  /** The log's last lines, for when nothing in it is known. */
  List<LogLine> lastLines() {
    List<String> output = log.output();
    List<Line> lines =
        Line.read(output.subList(Math.max(0, output.size() - 5 * LAST_LINES), output.size()), job);
    return quote(lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size()));
  }

  /** A rank that also lost a peer gives way to one that has only an error of its own. */
  private Weight weightOf(Line cause, Weight own) {
    if (!errors.failedOfPeer()) {
      return own;
    }
    return cause.isCause() ? Weight.ERROR_BESIDE_ECHO : Weight.DOUBT;
  }

  private Optional<Finding> byEarlierError() {
    boolean bySignal = rank.exitCode().orElse(0) > 128;
    if (bySignal || !Ranks.failedByItself(rank)) {
      return Optional.empty();
    }
    Errors earlier = Errors.afterProgress(PROGRESS_AFTER_MANY, log.output(), job);
    return earlier.cause().map(line -> byCause(Weight.EXIT_CODE, earlier, line));
  }

  private Finding byCause(Weight weight, Errors among, Line line) {
    if (line.isCause()) {
      return bySignature(weight, among, line);
    }
    Advice advice = Advice.program("The program raised " + line.message());
    return Finding.of(weight, advice, rank.rank(), quote(among.upTo(line, TRACEBACK_LINES)));
  }

  private Optional<Finding> byCrash(Weight own, Line line) {
    Crash crash = line.crash().orElseThrow();
    Weight weight = crash == Crash.SIGABRT ? Weight.EXIT_CODE : own;
    if (errors.followsAnEcho(line)) {
      // A process that has lost a peer often crashes as it ends. But a launcher reports a death
      // only
      // after the rank's other workers have noticed it, so that report may still be the cause.
      boolean timedOut = errors.first(found -> found.is(Kind.TIMEOUT)).isPresent();
      if (timedOut || crash == Crash.SIGABRT || Crash.isOwnReport(line.text())) {
        return Optional.empty();
      }
      weight = Weight.SUSPICION;
    }
    List<Line> evidence =
        Stream.concat(
                errors.upTo(line, crash == Crash.SIGABRT ? TRACEBACK_LINES : 1).stream(),
                errors.from(line, Crash.isOwnReport(line.text()) ? LAST_LINES : 1).stream().skip(1))
            .toList();
    return Optional.of(
        Finding.of(weight, Advice.program(crash.suggestion()), rank.rank(), quote(evidence)));
  }

  private Finding bySignature(Weight weight, Errors among, Line line) {
    Advice known = line.signature().orElseThrow().advice();
    String hint = line.is(Kind.HARDWARE) ? nameOfNode() : "";
    // Hydra names the key on the following lines.
    Stream<Line> rest =
        among.from(line, TRACEBACK_LINES).stream().skip(1).takeWhile(LogFindings::namesAKey);
    return Finding.of(
        weight,
        new Advice(known.errorClass(), known.text() + hint),
        rank.rank(),
        quote(Stream.concat(Stream.of(line), rest).toList()));
  }

  private static boolean namesAKey(Line line) {
    return Stream.of("Key '", "Value '", "Missing ", "full_key:")
        .anyMatch(line.message()::startsWith);
  }

  /** A rank that only suffered from a peer's failure is not the root cause. */
  private Finding byEcho(Line line) {
    Advice advice = line.signature().orElseThrow().advice();
    return new Finding(Weight.SECONDARY, advice, OptionalInt.empty(), quote(List.of(line)));
  }

  private String nameOfNode() {
    String remedy =
        advisor.keyToAvoidNodes().map(", which %s can keep a job off"::formatted).orElse("");
    return rank.node().map(node -> " The node is " + node + remedy + ".").orElse("");
  }

  private List<LogLine> quote(List<Line> lines) {
    return lines.stream().map(line -> LogLine.of(rank.rank(), line.text())).toList();
  }
}
