package dev.taorun.internal.tracking;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.taorun.PlatformException;
import dev.taorun.internal.history.LogTail;
import dev.taorun.internal.outcome.Diagnosis;
import dev.taorun.internal.outcome.LogEnd;
import dev.taorun.internal.outcome.LogSample;
import dev.taorun.internal.outcome.Ranks;
import dev.taorun.internal.outcome.WrapperLines;
import dev.taorun.internal.tao.TaoConventions;
import dev.taorun.internal.text.Secrets;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.Platform;
import dev.taorun.spi.RankObservation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Reads the parts of a job's logs that taorun needs, before the platform removes them. */
final class Evidence {
  private static final int PROGRESS_LINES = 50;
  private static final int HEAD_LINES = 500;
  private static final int MAX_LINE_LENGTH = 16_000;
  private static final int PARALLEL_READS = 8;
  private static final int MAX_RANKS_ASKED_FOR_PROGRESS = 8;

  private final Platform.Session session;
  private final Observation job;
  private final Map<Integer, List<String>> lastLines = new ConcurrentHashMap<>();
  private volatile boolean missedAny;

  Evidence(Platform.Session session, Observation job) {
    this.session = session;
    this.job = job;
  }

  /**
   * Returns the unmasked tails of the logs that can still be read. Of a very large job it reads
   * only a sample, unless that leaves the cause open.
   */
  List<LogTail> tails() {
    List<RankObservation> sample = LogSample.of(job);
    List<LogTail> first = tailsOf(sample);
    if (sample.size() == job.ranks().size()
        || new Diagnosis(Advisor.DEFAULT)
            .isSettledBySample(job, first.stream().collect(toMap(LogTail::rank, LogTail::lines)))) {
      return first;
    }
    Set<Integer> read = sample.stream().map(RankObservation::rank).collect(toSet());
    return Stream.concat(
            first.stream(),
            tailsOf(job.ranks().stream().filter(rank -> !read.contains(rank.rank())).toList())
                .stream())
        .toList();
  }

  private List<LogTail> tailsOf(List<RankObservation> ranks) {
    List<RankObservation> readable = ranks.stream().filter(Ranks::hasLog).toList();
    return Parallel.map(readable, PARALLEL_READS, this::tailForDiagnosis).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** Whether a log could not be read because of a failure that may be temporary. */
  boolean missedAny() {
    return missedAny;
  }

  /** Prepares tails for storing, by masking the job's secrets and cutting long lines. */
  List<LogTail> storable(List<LogTail> tails) {
    if (tails.isEmpty()) {
      return tails;
    }
    return session
        .secrets(job.jobId())
        .map(Secrets::new)
        .map(secrets -> tails.stream().map(tail -> storable(tail, secrets)).toList())
        .orElse(List.of());
  }

  private static LogTail storable(LogTail tail, Secrets secrets) {
    List<String> masked = tail.lines().stream().map(secrets::mask).toList();
    List<String> cut =
        masked.stream()
            .map(line -> line.substring(Math.max(0, line.length() - MAX_LINE_LENGTH)))
            .toList();
    return new LogTail(tail.rank(), cut, tail.whole() && cut.equals(masked));
  }

  /**
   * Returns the observation, and marks the ranks that are waiting for their inputs or being
   * stopped. In a job without a runner all ranks stop in the same way, so only the first running
   * rank's log is read.
   */
  Observation withActivities() {
    Set<Integer> asked =
        job.ranks().stream()
            .filter(Ranks::isKnownToRun)
            .limit(job.hasRunner() ? MAX_RANKS_ASKED_FOR_PROGRESS : 1)
            .map(RankObservation::rank)
            .collect(toSet());
    return job.withRanks(
        Parallel.map(
            job.ranks(),
            PARALLEL_READS,
            rank -> asked.contains(rank.rank()) ? withActivity(rank) : rank));
  }

  private RankObservation withActivity(RankObservation rank) {
    return WrapperLines.activity(lastLinesOf(rank))
        .map(activity -> rank.toBuilder().waitingFor(activity).build())
        .orElse(rank);
  }

  /** Returns the last lines of rank 0, which is the rank that reports a training's progress. */
  List<String> endOfFirstRank() {
    return job.ranks().stream()
        .filter(rank -> rank.rank() == 0 && Ranks.hasLog(rank))
        .findFirst()
        .map(this::lastLinesOf)
        .orElse(List.of());
  }

  private List<String> lastLinesOf(RankObservation rank) {
    List<String> known = lastLines.get(rank.rank());
    if (known == null) {
      known = tail(rank, PROGRESS_LINES).map(LogTail::lines).orElse(List.of());
      lastLines.put(rank.rank(), known);
    }
    return known;
  }

  /** Finds warnings that the user should see even if the job exited 0. */
  List<String> warnings(List<LogTail> tails) {
    Optional<String> fallback =
        Parallel.map(tails, PARALLEL_READS, this::fallbackWarning).stream()
            .flatMap(Optional::stream)
            .findFirst();
    Optional<String> halfWritten =
        tails.stream()
            .flatMap(tail -> WrapperLines.halfWritten(tail.lines()).stream())
            .map(line -> "Warning: " + line)
            .findFirst();
    return Stream.concat(fallback.stream(), halfWritten.stream()).toList();
  }

  private Optional<String> fallbackWarning(LogTail tail) {
    List<String> lines = new ArrayList<>(tail.lines());
    if (!tail.whole()) {
      job.ranks().stream()
          .filter(rank -> rank.rank() == tail.rank())
          .forEach(rank -> lines.addAll(head(rank)));
    }
    return TaoConventions.fallbackWarning(tail.rank(), lines);
  }

  private Optional<LogTail> tailForDiagnosis(RankObservation rank) {
    Optional<LogTail> usual = tail(rank, LogEnd.USUAL_LINES);
    return usual
        .filter(tail -> LogEnd.isCrowded(tail.lines()))
        .flatMap(unused -> tail(rank, LogEnd.MOST_LINES))
        .or(() -> usual);
  }

  private Optional<LogTail> tail(RankObservation rank, int count) {
    List<String> lines = new ArrayList<>();
    boolean found = read(rank, LogQuery.all().withTail(count + 1), line -> lines.add(line.text()));
    List<String> last = lines.subList(Math.max(0, lines.size() - count), lines.size());
    return found
        ? Optional.of(new LogTail(rank.rank(), last, lines.size() <= count))
        : Optional.empty();
  }

  private List<String> head(RankObservation rank) {
    List<String> lines = new ArrayList<>();
    read(
        rank,
        LogQuery.all(),
        line -> {
          lines.add(line.text());
          if (lines.size() == HEAD_LINES) {
            throw new CancellationException("enough lines");
          }
        });
    return lines;
  }

  /**
   * Returns false if the log cannot be read, because that must not keep the status from being
   * reported.
   */
  private boolean read(RankObservation rank, LogQuery query, LogSink sink) {
    try {
      return LiveLog.read(session, job, rank, query, sink, () -> {});
    } catch (PlatformException e) {
      if (e.isUnreachable()) {
        missedAny = true;
      }
      return false;
    } catch (CancellationException e) {
      return false;
    }
  }
}
