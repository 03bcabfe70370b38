package dev.taorun.internal.outcome;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import dev.taorun.internal.protocol.Activity;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Reason;
import dev.taorun.model.Replica;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** A job's status, as a pure function of one observation. */
public final class Statuses {
  public static final String CANCELED_MESSAGE = "The job was canceled";

  private static final int MAX_REASONS_SHOWN = 3;

  private Statuses() {}

  public static JobStatus of(Observation job) {
    JobState state = stateOf(job);
    JobStatus.Builder status =
        JobStatus.builder(job.jobId(), state, message(job, state))
            .nodes(job.numNodes())
            .labels(job.labels())
            .createdAt(job.createdAt());
    job.resultsDir().ifPresent(status::resultsDir);
    if (everyRank(job, Ranks::hasStarted)) {
      // A replacement starts later than the job did.
      (job.restartsTogether()
              ? job.ranks().stream()
                  .flatMap(rank -> rank.startedAt().stream())
                  .min(Instant::compareTo)
              : latest(job, RankObservation::startedAt))
          .ifPresent(status::startedAt);
    }
    if (state.hasEnded()) {
      Optional<Instant> byRanks =
          switch (state) {
            case COMPLETE -> latest(job, RankObservation::finishedAt);
            case ERROR -> Ranks.firstFailed(job).flatMap(RankObservation::finishedAt);
            default -> Optional.empty();
          };
      byRanks.or(job::finishedAt).ifPresent(status::finishedAt);
    }
    return status.build();
  }

  /** The message for a failed job whose root cause is known to be this rank. */
  public static Optional<String> blaming(Observation job, int rank) {
    return job.ranks().stream()
        .filter(found -> found.rank() == rank && Ranks.failedByItself(found))
        .map(Statuses::failure)
        .findFirst();
  }

  /** The status with this sentence after its message, unless the message has it already. */
  public static JobStatus adding(JobStatus status, String sentence) {
    return status.message().contains(sentence)
        ? status
        : status.toBuilder()
            .message(status.message().replaceFirst("\\.$", "") + ". " + sentence)
            .build();
  }

  /** A job has ended before its ranks have stopped, and those still hold their GPUs. */
  public static JobStatus withStop(JobStatus status, Observation job) {
    return job.ranks().stream()
        .filter(rank -> status.state().hasEnded() && Ranks.isRunning(rank))
        .flatMap(
            rank ->
                rank.waitingFor().stream()
                    .filter(reason -> reason.code().equals(Activity.STOPPING.code()))
                    .map(reason -> Ranks.name(List.of(rank.rank())) + ": " + reason))
        .findFirst()
        .map(stop -> adding(status, stop))
        .orElse(status);
  }

  private static JobState stateOf(Observation job) {
    if (job.verdict().isPresent()) {
      return job.verdict().get();
    }
    if (Ranks.firstFailed(job).isPresent()) {
      return JobState.ERROR;
    }
    if (everyRank(job, Ranks::hasSucceeded) || isCompleteWithoutSome(job)) {
      return JobState.COMPLETE;
    }
    return everyRank(job, Ranks::hasStarted) ? JobState.RUNNING : JobState.PENDING;
  }

  /**
   * A rank of an elastic job exits 0 only when the job is complete, and a member that is lost after
   * that may never be replaced.
   */
  private static boolean isCompleteWithoutSome(Observation job) {
    return job.isElastic()
        && job.ranks().stream().anyMatch(Ranks::hasSucceeded)
        && job.ranks().stream().noneMatch(Ranks::isKnownToRun);
  }

  private static String message(Observation job, JobState state) {
    return switch (state) {
      case PENDING -> waiting(job);
      case RUNNING -> running(job) + shortage(job);
      case COMPLETE ->
          job.numNodes() == 1
              ? "The command exited 0"
              : "All " + job.numNodes() + " ranks exited 0";
      case ERROR -> failure(job);
      case CANCELED -> CANCELED_MESSAGE;
      case UNKNOWN -> "The platform cannot tell";
    };
  }

  private static String failure(Observation job) {
    Optional<RankObservation> first = Ranks.firstFailed(job);
    return first
        .filter(Ranks::failedByItself)
        .map(Statuses::failure)
        .or(() -> job.reason().map(Reason::toString))
        .or(() -> first.map(Statuses::failure))
        .orElse("The job failed");
  }

  private static String waiting(Observation job) {
    long started = job.ranks().stream().filter(Ranks::hasStarted).count();
    return (started == 0
            ? ""
            : started
                + " of "
                + job.numNodes()
                + " ranks have started"
                + (Membership.appliesTo(job) ? ", and it needs " + job.leastNodes() : "")
                + ". ")
        + obstacles(job);
  }

  /** The ranks that are held up, grouped by reason; those with a known one first. */
  private static String obstacles(Observation job) {
    Map<String, List<Integer>> ranksByReason = new LinkedHashMap<>();
    for (Replica replica : Replicas.of(job, false)) {
      if (replica.phase() == Replica.Phase.PENDING || replica.readinessIssue().isPresent()) {
        String reason = replica.readinessIssue().map(Reason::toString).orElse("starting");
        ranksByReason.computeIfAbsent(reason, unused -> new ArrayList<>()).add(replica.rank());
      }
    }
    return ranksByReason.entrySet().stream()
        .sorted(comparing(entry -> entry.getKey().equals("starting")))
        .limit(MAX_REASONS_SHOWN)
        .map(entry -> Ranks.name(entry.getValue()) + ": " + entry.getKey())
        .collect(joining("; "));
  }

  private static String shortage(Observation job) {
    return job.numNodes() == job.mostNodes()
        ? ""
        : ". The job runs on %d of the %d nodes that it wants%s"
            .formatted(
                job.numNodes(),
                job.mostNodes(),
                job.reason().map(why -> ". Another waits: " + why).orElse(""));
  }

  private static String running(Observation job) {
    String obstacles = obstacles(job);
    if (!obstacles.isEmpty()) {
      return obstacles;
    }
    if (job.numNodes() == 1) {
      return "The command is running";
    }
    long done = job.ranks().stream().filter(Ranks::hasSucceeded).count();
    return (job.numNodes() - done) + " of " + job.numNodes() + " ranks are running";
  }

  private static String failure(RankObservation rank) {
    String exit =
        rank.exitCode().isPresent() ? " exited with code " + rank.exitCode().getAsInt() : " failed";
    return "Rank "
        + rank.rank()
        + exit
        + rank.failure()
            .map(Reason::toString)
            .or(() -> rank.report().map(report -> report.replace("\n", "; ")))
            .map(why -> " (" + why + ")")
            .orElse("");
  }

  private static boolean everyRank(Observation job, Predicate<RankObservation> test) {
    return job.ranks().stream().filter(test).count() >= job.numNodes();
  }

  private static Optional<Instant> latest(
      Observation job, Function<RankObservation, Optional<Instant>> time) {
    return job.ranks().stream().flatMap(rank -> time.apply(rank).stream()).max(Instant::compareTo);
  }
}
