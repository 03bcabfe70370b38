package dev.taorun.internal.outcome;

import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.Reason;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Why a job died or cannot get on, as a pure function of one observation and the logs' tails. */
public final class Diagnosis {
  private static final int MAX_EVENTS = 20;

  /** Reasons for which a healthy job waits too. */
  private static final Set<String> ORDINARY_WAITS =
      Set.of("Pulling", "Suspended", "SchedulingGated", "Queued", "WaitingForGang", "Replacing");

  private static final Pattern OWN_REQUEST =
      Pattern.compile(
          "must specify|violates PodSecurity|not found|selector|InvalidImageName|ErrImageNeverPull|CreateContainerConfigError|[Dd]enied|[Uu]nauthorized|authorization failed");

  private Diagnosis() {}

  /** Empty for a job that is healthy, complete or canceled. The tails are by rank. */
  public static Optional<FailureAnalysis> of(Observation job, Map<Integer, List<String>> tails) {
    return switch (Statuses.of(job).state()) {
      case ERROR -> Optional.of(analysis(job, ofFailure(job, tails)));
      case PENDING, RUNNING -> ofTrouble(job).map(finding -> analysis(job, finding));
      default -> Optional.empty();
    };
  }

  private static Finding ofFailure(Observation job, Map<Integer, List<String>> tails) {
    if (job.reason().filter(reason -> reason.code().equals("DeadlineExceeded")).isPresent()) {
      String suggestion =
          "The Job ran past an activeDeadlineSeconds that was set on it. Use 'timeout' instead, which keeps the logs.";
      return new Finding(
          Finding.Weight.PLATFORM,
          FailureAnalysis.ErrorClass.ERR_PROGRAM,
          suggestion,
          OptionalInt.empty(),
          List.of());
    }
    // Of equal findings the first wins, and the ranks come in the order in which they failed.
    return Ranks.inOrderOfBlame(job).stream()
        .filter(rank -> !Ranks.hasSucceeded(rank))
        .flatMap(rank -> findingsOf(job, rank, tails.getOrDefault(rank.rank(), List.of())))
        .reduce((best, next) -> next.weight().compareTo(best.weight()) < 0 ? next : best)
        .orElseGet(
            () ->
                new Finding(
                    Finding.Weight.SECONDARY,
                    FailureAnalysis.ErrorClass.ERR_INFRA,
                    "No rank failed by itself, and none left a reason: the job's pods were stopped or removed from outside.",
                    OptionalInt.empty(),
                    List.of()));
  }

  private static Stream<Finding> findingsOf(
      Observation job, RankObservation rank, List<String> tail) {
    LogFindings log = new LogFindings(job, rank, tail);
    PlatformFindings platform = new PlatformFindings(job, rank, log.lastLines());
    Optional<Finding> inLog = log.best();
    Optional<Finding> byCode =
        inLog.isEmpty() && Ranks.failedByItself(rank)
            ? Optional.of(platform.byExitCode())
            : Optional.empty();
    return Stream.of(platform.cause(), inLog, byCode).flatMap(Optional::stream);
  }

  private static Optional<Finding> ofTrouble(Observation job) {
    for (RankObservation rank : job.ranks()) {
      if (rank.lostContact().isPresent()) {
        return new PlatformFindings(job, rank, List.of()).cause();
      }
    }
    return Replicas.of(job, false).stream()
        .flatMap(
            replica ->
                replica
                    .readinessIssue()
                    .filter(issue -> !ORDINARY_WAITS.contains(issue.code()))
                    .map(issue -> ofWait(replica.rank(), issue))
                    .stream())
        .findFirst();
  }

  private static Finding ofWait(int rank, Reason issue) {
    String suggestion = "The job cannot start yet. " + issue;
    boolean own =
        OWN_REQUEST.matcher(issue.toString()).find() && !issue.message().contains("Insufficient");
    return own
        ? Finding.program(Finding.Weight.PLATFORM, rank, suggestion, List.of())
        : Finding.infra(Finding.Weight.PLATFORM, rank, suggestion, List.of());
  }

  private static FailureAnalysis analysis(Observation job, Finding finding) {
    FailureAnalysis.Builder analysis =
        FailureAnalysis.builder(finding.errorClass(), finding.suggestion());
    finding.rank().ifPresent(analysis::rootCauseRank);
    finding.evidence().forEach(analysis::evidence);
    Stream.concat(
            Ranks.inOrderOfBlame(job).stream()
                .flatMap(rank -> eventOf(rank).stream())
                .limit(MAX_EVENTS),
            job.reason().stream())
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
