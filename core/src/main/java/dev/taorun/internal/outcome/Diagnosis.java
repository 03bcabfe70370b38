package dev.taorun.internal.outcome;

import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.JobState;
import dev.taorun.model.Reason;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Advisor.Advice;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Why a job died or cannot get on, as a pure function of one observation and the logs' tails. */
public record Diagnosis(Advisor advisor) {
  private static final int MAX_EVENTS = 20;
  private static final String NO_CULPRIT =
      "No rank failed by itself, and none left a reason: the job's ranks were stopped or removed from outside.";

  /** Empty for a job that is healthy, complete or canceled. The tails are by rank. */
  public Optional<FailureAnalysis> of(Observation job, Map<Integer, List<String>> tails) {
    return switch (Statuses.of(job).state()) {
      case ERROR ->
          Optional.of(analysis(job, ofSample(job, tails).orElseGet(() -> ofFailure(job, tails))));
      case PENDING, RUNNING -> ofTrouble(job).map(finding -> analysis(job, finding));
      default -> Optional.empty();
    };
  }

  /** Whether the logs of the {@link LogSample} are enough, so that the others need not be read. */
  public boolean isSettledBySample(Observation job, Map<Integer, List<String>> tails) {
    return Statuses.of(job).state() != JobState.ERROR || ofSample(job, tails).isPresent();
  }

  /**
   * The result is empty for a small job, and wherever a rank outside the sample may be the real
   * cause, as in a hang.
   */
  private Optional<Finding> ofSample(Observation job, Map<Integer, List<String>> tails) {
    List<RankObservation> sample = LogSample.of(job);
    if (sample.size() == job.ranks().size() || Stall.in(job).isPresent()) {
      return Optional.empty();
    }
    String remark =
        " This is from the logs of %d of the %d ranks: those that failed first, and an even spread."
            .formatted(sample.size(), job.ranks().size());
    return Optional.of(ofFailure(job.withRanks(sample), tails))
        .filter(
            found ->
                found.weight() == Finding.Weight.PLATFORM
                    || found.weight() == Finding.Weight.HARDWARE
                    || found.weight() == Finding.Weight.OWN_ERROR)
        .map(
            found ->
                new Finding(
                    found.weight(),
                    new Advice(found.advice().errorClass(), found.advice().text() + remark),
                    found.rank(),
                    found.evidence()));
  }

  private Finding ofFailure(Observation job, Map<Integer, List<String>> tails) {
    Optional<Advice> ofWholeJob = job.reason().flatMap(advisor::onJobFailure);
    if (ofWholeJob.isPresent()) {
      return Finding.ofNoRank(Finding.Weight.PLATFORM, ofWholeJob.get());
    }
    List<LogFindings> logs =
        Ranks.inOrderOfBlame(job).stream()
            .filter(rank -> !Ranks.hasSucceeded(rank))
            .map(
                rank ->
                    new LogFindings(advisor, job, rank, tails.getOrDefault(rank.rank(), List.of())))
            .toList();
    Optional<Reason> stall = Stall.in(job);
    if (stall.isPresent()) {
      return new Stall(job, logs).finding(stall.get());
    }
    Hang hang = new Hang(job, logs);
    // Of equal findings the first wins, and the ranks come in the order in which they failed.
    return Stream.concat(
            logs.stream().flatMap(log -> findingsOf(job, log)), hang.finding().stream())
        .reduce((best, next) -> next.weight().compareTo(best.weight()) < 0 ? next : best)
        .map(best -> best.weight() == Finding.Weight.TIME_LIMIT ? hang.locate(best) : best)
        .orElse(Finding.ofNoRank(Finding.Weight.SECONDARY, Advice.infra(NO_CULPRIT)));
  }

  private Stream<Finding> findingsOf(Observation job, LogFindings log) {
    RankObservation rank = log.rank();
    PlatformFindings platform = new PlatformFindings(advisor, job, rank, log.lastLines());
    Optional<Finding> inLog = log.best();
    Optional<Finding> byCode =
        inLog.isEmpty() && Ranks.failedByItself(rank)
            ? Optional.of(platform.byExitCode())
            : Optional.empty();
    return Stream.of(platform.cause(), inLog, byCode).flatMap(Optional::stream);
  }

  private Optional<Finding> ofTrouble(Observation job) {
    for (RankObservation rank : job.ranks()) {
      if (rank.lostContact().isPresent()) {
        return new PlatformFindings(advisor, job, rank, List.of()).cause();
      }
    }
    return Replicas.of(job, false).stream()
        .flatMap(
            replica ->
                replica.readinessIssue().flatMap(issue -> ofWait(replica.rank(), issue)).stream())
        .findFirst();
  }

  private Optional<Finding> ofWait(int rank, Reason issue) {
    return advisor
        .faultOfWait(issue)
        .map(fault -> new Advice(fault, "The job cannot start yet. " + issue))
        .map(advice -> Finding.of(Finding.Weight.PLATFORM, advice, rank, List.of()));
  }

  private static FailureAnalysis analysis(Observation job, Finding finding) {
    FailureAnalysis.Builder analysis =
        FailureAnalysis.builder(finding.advice().errorClass(), finding.advice().text());
    finding.rank().ifPresent(analysis::rootCauseRank);
    finding.evidence().forEach(analysis::evidence);
    Stream.concat(
            Ranks.inOrderOfBlame(job).stream()
                .flatMap(rank -> eventOf(rank).stream())
                .limit(MAX_EVENTS),
            Stream.concat(job.reason().stream(), Stall.in(job).stream()))
        .forEach(analysis::event);
    return analysis.build();
  }

  private static Optional<Reason> eventOf(RankObservation rank) {
    String where = "rank " + rank.rank() + rank.node().map(node -> " on " + node).orElse("");
    return rank.failure()
        .or(rank::lostContact)
        .or(rank::waitingFor)
        .or(
            () ->
                Ranks.failedByItself(rank)
                    ? Optional.of(
                        new Reason("exit-" + rank.exitCode().orElse(1), rank.report().orElse("")))
                    : Optional.empty())
        .map(
            event ->
                new Reason(
                    event.code(),
                    event.message().isEmpty() ? where : where + ": " + event.message()));
  }
}
