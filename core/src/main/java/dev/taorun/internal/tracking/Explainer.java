package dev.taorun.internal.tracking;

import dev.taorun.internal.outcome.LogEnd;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.LogQuery;
import dev.taorun.model.Reason;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.RankObservation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Diagnoses a job from whatever the platform, the history and the results still have of it. */
public record Explainer(TrackedJob job) {
  private static final int PARALLEL_READS = 8;

  /**
   * Returns the analysis of the newest attempt, with an extra event for each earlier attempt that
   * was lost.
   */
  public Optional<FailureAnalysis> explain() {
    return ofNewestAttempt().map(this::withLostAttempts);
  }

  private FailureAnalysis withLostAttempts(FailureAnalysis analysis) {
    FailureAnalysis.Builder whole = analysis.toBuilder();
    JobStatus status = new Tracker(job).refresh().status();
    status.lostAttempts().forEach(lost -> whole.event(new Reason("AttemptLost", lost.toString())));
    return whole.build();
  }

  private Optional<FailureAnalysis> ofNewestAttempt() {
    Optional<FailureAnalysis> saved = job.savedAnalysis();
    if (job.settledView().isPresent() && saved.filter(Explainer::isConclusive).isPresent()) {
      return saved;
    }
    Optional<Observation> live = job.observe();
    JobStatus status = new Tracker(job).update(live).status();
    if (status.state() != JobState.ERROR) {
      return live.filter(unused -> !status.state().hasEnded())
          .flatMap(observation -> job.diagnosis().of(observation, Map.of()));
    }
    return job.savedAnalysis()
        .filter(Explainer::isConclusive)
        .or(() -> afresh(live, status))
        .or(job::savedAnalysis);
  }

  /**
   * Whether a saved analysis can stand. If it was made without any log, or found only ranks that
   * failed because of another, the stored logs may give a better one.
   */
  private static boolean isConclusive(FailureAnalysis analysis) {
    return analysis.rootCauseRank().isPresent()
        && (!analysis.evidence().isEmpty()
            || analysis.errorClass() == FailureAnalysis.ErrorClass.ERR_INFRA);
  }

  private Optional<FailureAnalysis> afresh(Optional<Observation> live, JobStatus status) {
    Optional<Observation> stored = status.resultsDir().flatMap(job.results()::observe);
    if (live.isEmpty()
        && job.savedAnalysis()
            .filter(
                saved ->
                    saved.rootCauseRank().isPresent()
                        && !saved.events().get(0).code().startsWith("exit-"))
            .isPresent()) {
      // Only the saved analysis still has the platform's reason, which says more than the stored
      // exit records.
      return Optional.empty();
    }
    return live.or(() -> stored)
        .map(observation -> withRanksOf(observation, stored))
        .flatMap(observation -> job.diagnosis().of(observation, tails(live, observation, status)));
  }

  /** Ranks that the platform has removed are filled in from their exit records. */
  private static Observation withRanksOf(Observation observation, Optional<Observation> stored) {
    Map<Integer, RankObservation> ranks = new TreeMap<>();
    Stream.concat(
            observation.ranks().stream(),
            stored.stream().flatMap(records -> records.ranks().stream()))
        .forEach(rank -> ranks.putIfAbsent(rank.rank(), rank));
    return observation.withRanks(List.copyOf(ranks.values()));
  }

  private Map<Integer, List<String>> tails(
      Optional<Observation> live, Observation observation, JobStatus status) {
    Map<Integer, List<String>> tails = new ConcurrentHashMap<>();
    live.stream()
        .flatMap(seen -> new Evidence(job.session(), seen).tails().stream())
        .forEach(tail -> tails.put(tail.rank(), tail.lines()));
    // The saved tails replace the live ones, because their secrets are masked.
    job.savedTails().forEach(tail -> tails.put(tail.rank(), tail.lines()));
    List<RankObservation> unread =
        observation.ranks().stream().filter(rank -> !tails.containsKey(rank.rank())).toList();
    if (job.diagnosis().isSettledBySample(observation, tails)) {
      return tails;
    }
    LogQuery query = LogQuery.all().withTail(LogEnd.MOST_LINES);
    Parallel.forEach(
        unread,
        PARALLEL_READS,
        rank -> {
          List<String> lines = new ArrayList<>();
          job.results().readLog(status, rank.rank(), true, query, line -> lines.add(line.text()));
          tails.put(rank.rank(), lines);
        });
    return tails;
  }
}
