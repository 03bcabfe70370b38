package dev.taorun.internal.outcome;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.outcome.Finding.Weight;
import dev.taorun.internal.outcome.Signatures.Kind;
import dev.taorun.model.LogLine;
import dev.taorun.spi.Advisor.Advice;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the rank that its peers waited for in vain. Such a rank prints no error, so it is known
 * only by comparing the ranks.
 *
 * @param logs those of the ranks that did not succeed
 */
record Hang(Observation job, List<LogFindings> logs) {
  /** NCCL's watchdog says this of a process that has no collective under way. */
  private static final Pattern IDLE =
      Pattern.compile("Last enqueued NCCL work: (-?\\d+), last completed NCCL work: \\1\\b");

  private static final String REMEDY =
      " Every rank must call the same collectives in the same order. If it was only slow, raise the timeout of init_process_group.";

  /** One worker of a rank, and where it stood. */
  private record Worker(int rank, PythonStack stack) {
    Finding blame(Weight weight, String text) {
      return Finding.of(weight, Advice.program(text), rank, stack.evidence(rank));
    }
  }

  Optional<Finding> finding() {
    Optional<LogLine> timeout = logs.stream().flatMap(log -> timeoutIn(log).stream()).findFirst();
    if (timeout.isEmpty()) {
      return leftEarly();
    }
    List<LogFindings> absent = logs.stream().filter(Hang::mayBeAbsent).toList();
    return straggler(absent)
        .map(
            worker ->
                worker.blame(
                    Weight.HANG,
                    "Rank %d never joined the collective in which its peers timed out. It stood %s.%s"
                        .formatted(worker.rank(), worker.stack().place(), REMEDY)))
        .or(this::leftEarly)
        .or(() -> byElimination(absent, timeout.get()));
  }

  /** Every rank passes a job's timeout at once, so only the stacks can say which held it up. */
  Finding locate(Finding ofTimeout) {
    return straggler(logs)
        .or(() -> logs.stream().flatMap(Hang::workersOf).findFirst())
        .map(
            worker ->
                worker.blame(
                    ofTimeout.weight(),
                    "%s Rank %d stood %s."
                        .formatted(
                            ofTimeout.advice().text(), worker.rank(), worker.stack().place())))
        .orElse(ofTimeout);
  }

  /**
   * A worker that was not waiting for its peers. Waiting for the GPU can look like any other line
   * of the program, but the workers that wait all stand in the same place, so the rarest place
   * wins.
   */
  private static Optional<Worker> straggler(List<LogFindings> suspects) {
    List<Worker> busy =
        suspects.stream()
            .flatMap(Hang::workersOf)
            .filter(worker -> !worker.stack().waitsForPeers())
            .toList();
    Map<String, Long> crowds =
        busy.stream().collect(groupingBy(worker -> worker.stack().spot(), counting()));
    return busy.stream().min(comparing(worker -> crowds.getOrDefault(worker.stack().spot(), 0L)));
  }

  /** A rank whose command succeeded while its peers still needed it. */
  private Optional<Finding> leftEarly() {
    Optional<LogFindings> victim =
        logs.stream().filter(log -> log.errors().echo().isPresent()).findFirst();
    return job.ranks().stream()
        .filter(rank -> victim.isPresent() && Ranks.hasSucceeded(rank))
        .min(comparing(rank -> rank.finishedAt().orElse(Instant.MAX)))
        .map(
            rank ->
                Finding.of(
                    Weight.HANG,
                    Advice.program(
                        "Rank %d exited 0 while its peers still needed it. Give every rank the same number of batches, and end with a barrier."
                            .formatted(rank.rank())),
                    rank.rank(),
                    victim.flatMap(LogFindings::best).map(Finding::evidence).orElse(List.of())));
  }

  /** With no telling stack, a rank is named only if no other could have been the absent one. */
  private Optional<Finding> byElimination(List<LogFindings> absent, LogLine timeout) {
    List<Integer> suspects =
        Stream.of(
                ranksOf(absent.stream().filter(Hang::isIdle)),
                IntStream.concat(ranksOf(absent.stream().filter(Hang::isSilent)), removedRanks()),
                ranksOf(absent.stream()))
            .map(ranks -> ranks.sorted().boxed().toList())
            .filter(ranks -> !ranks.isEmpty())
            .findFirst()
            .orElse(List.of());
    if (suspects.size() > 1) {
      String text =
          "Some rank never joined a collective. %s did not time out, so look for the one whose log goes quiet first.%s"
              .formatted(Ranks.name(suspects), REMEDY);
      return Optional.of(
          new Finding(Weight.HANG, Advice.program(text), OptionalInt.empty(), List.of(timeout)));
    }
    return suspects.stream().findFirst().map(rank -> ofOnlySuspect(rank, absent));
  }

  private static Finding ofOnlySuspect(int rank, List<LogFindings> absent) {
    Optional<LogFindings> log = absent.stream().filter(it -> it.rank().rank() == rank).findFirst();
    String opening = "Rank " + rank + " never joined the collective in which its peers timed out.";
    return log.stream()
        .flatMap(Hang::workersOf)
        .findFirst()
        .map(
            worker ->
                worker.blame(
                    Weight.HANG,
                    "%s It waited in another, or the network lost its messages: it stood %s.%s"
                        .formatted(opening, worker.stack().place(), REMEDY)))
        .orElseGet(
            () ->
                Finding.of(
                    Weight.HANG,
                    Advice.program(
                        opening + " It left no stack, so see where its log ends." + REMEDY),
                    rank,
                    // A rank that still runs may yet print its stacks, and an analysis without
                    // evidence is made again later.
                    log.filter(it -> it.rank().exitCode().isPresent())
                        .map(LogFindings::lastLines)
                        .orElse(List.of())));
  }

  /** A rank that timed out, or that raised an error on losing a peer, was in the collective. */
  private static boolean mayBeAbsent(LogFindings log) {
    return timeoutIn(log).isEmpty()
        && (isIdle(log) || (!log.errors().failedOfPeer() && !Ranks.failedByItself(log.rank())));
  }

  private static boolean isIdle(LogFindings log) {
    return log.errors()
        .first(line -> line.is(Kind.NOTICE) && IDLE.matcher(line.text()).find())
        .isPresent();
  }

  private static boolean isSilent(LogFindings log) {
    return log.errors().echo().isEmpty() && log.stacks().isEmpty();
  }

  private static Optional<LogLine> timeoutIn(LogFindings log) {
    return log.errors()
        .first(line -> line.is(Kind.TIMEOUT))
        .map(line -> LogLine.of(log.rank().rank(), line.text()));
  }

  private static Stream<Worker> workersOf(LogFindings log) {
    return log.stacks().stream().map(stack -> new Worker(log.rank().rank(), stack));
  }

  private static IntStream ranksOf(Stream<LogFindings> logs) {
    return logs.mapToInt(log -> log.rank().rank());
  }

  /** The platform removes the ranks that are still alive when a job fails. */
  private IntStream removedRanks() {
    Set<Integer> seen = job.ranks().stream().map(RankObservation::rank).collect(toSet());
    return IntStream.range(0, job.numNodes()).filter(rank -> !seen.contains(rank));
  }
}
