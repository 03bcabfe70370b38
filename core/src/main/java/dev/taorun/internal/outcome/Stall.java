package dev.taorun.internal.outcome;

import dev.taorun.internal.protocol.ReportCode;
import dev.taorun.model.LogLine;
import dev.taorun.model.Reason;
import dev.taorun.spi.Advisor.Advice;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Says where the ranks of a stalled job stood, and which of them differed.
 *
 * @param logs those of the ranks that did not succeed
 */
record Stall(Observation job, List<LogFindings> logs) {
  private static final int MAX_PLACES_SHOWN = 6;

  /** The workers that stood in one place, by their ranks. A rank is there once for each of them. */
  private record Crowd(PythonStack stack, List<Integer> workers) {
    List<Integer> ranks() {
      return workers.stream().distinct().sorted().toList();
    }

    String describe() {
      return Ranks.name(ranks()) + " stood " + stack.place() + ".";
    }
  }

  /** The wrapper's words on the stall, if that is what ended the job. */
  static Optional<Reason> in(Observation job) {
    String opening = ReportCode.STALLED + ": ";
    return job.ranks().stream()
        .flatMap(rank -> rank.report().orElse("").lines())
        .filter(line -> line.startsWith(opening))
        .findFirst()
        .map(line -> new Reason(ReportCode.STALLED, line.substring(opening.length())));
  }

  Finding finding(Reason stall) {
    List<Crowd> crowds = crowds();
    List<Crowd> shown = crowds.subList(0, Math.min(crowds.size(), MAX_PLACES_SHOWN));
    List<Integer> finished =
        job.ranks().stream()
            .filter(Ranks::hasSucceeded)
            .map(RankObservation::rank)
            .sorted()
            .toList();
    List<Integer> unseen =
        IntStream.range(0, job.numNodes())
            .boxed()
            .filter(
                rank ->
                    !finished.contains(rank)
                        && crowds.stream().noneMatch(crowd -> crowd.workers().contains(rank)))
            .toList();
    // Without every rank's stacks, the one that differs may be among the missing.
    Optional<Integer> odd = unseen.isEmpty() ? oddRank(crowds) : Optional.empty();

    List<String> sentences = new ArrayList<>(List.of("The job stalled: " + stall.message() + "."));
    odd.filter(unused -> job.numNodes() > 1)
        .ifPresent(rank -> sentences.add("Rank " + rank + " differs from the others."));
    shown.forEach(crowd -> sentences.add(crowd.describe()));
    if (shown.size() < crowds.size()) {
      sentences.add("The logs have the other places.");
    }
    if (!finished.isEmpty()) {
      sentences.add(Ranks.name(finished) + " had exited 0.");
    }
    if (!unseen.isEmpty()) {
      sentences.add(Ranks.name(unseen) + " left no Python stack.");
    }
    if (crowds.stream().anyMatch(crowd -> crowd.stack().waitsForPeers())) {
      sentences.add("Every rank must call the same collectives in the same order.");
    }
    sentences.add("If the job was only quiet, raise stall_timeout.");

    List<LogLine> evidence =
        shown.isEmpty()
            ? logs.stream().limit(1).flatMap(log -> log.lastLines().stream()).toList()
            : shown.stream()
                .flatMap(crowd -> crowd.stack().evidence(crowd.ranks().get(0)).stream())
                .toList();
    return new Finding(
        Finding.Weight.HANG,
        Advice.program(String.join(" ", sentences)),
        odd.stream().mapToInt(Integer::intValue).findFirst(),
        evidence);
  }

  /**
   * The most suspect comes first: one that does not wait for its peers, and of those the smallest.
   */
  private List<Crowd> crowds() {
    Map<String, Crowd> byPlace = new LinkedHashMap<>();
    logs.stream()
        .sorted(Comparator.comparingInt(log -> log.rank().rank()))
        .forEach(
            log ->
                log.stacks()
                    .forEach(
                        stack ->
                            byPlace
                                .computeIfAbsent(
                                    stack.spot(), place -> new Crowd(stack, new ArrayList<>()))
                                .workers()
                                .add(log.rank().rank())));
    return byPlace.values().stream().sorted(Stall::bySuspicion).toList();
  }

  private static int bySuspicion(Crowd one, Crowd other) {
    return Comparator.comparing((Crowd crowd) -> crowd.stack().waitsForPeers())
        .thenComparingInt(crowd -> crowd.workers().size())
        .compare(one, other);
  }

  private Optional<Integer> oddRank(List<Crowd> crowds) {
    if (job.numNodes() == 1) {
      return Optional.of(0);
    }
    return crowds.size() > 1
            && crowds.get(0).ranks().size() == 1
            && bySuspicion(crowds.get(0), crowds.get(1)) < 0
        ? Optional.of(crowds.get(0).ranks().get(0))
        : Optional.empty();
  }
}
