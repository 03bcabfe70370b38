package dev.taorun.internal.tracking;

import dev.taorun.PlatformException;
import dev.taorun.internal.format.Secrets;
import dev.taorun.internal.history.LogTail;
import dev.taorun.internal.outcome.Ranks;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.Platform;
import dev.taorun.spi.RankObservation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;

/** Reads what must be kept of a job's logs before the platform removes them. */
final class Evidence {
  static final int TAIL_LINES = 200;

  private static final int HEAD_LINES = 500;
  private static final int MAX_LINE_LENGTH = 4_000;
  private static final int PARALLEL_READS = 8;

  /** TAO prints this near its start when it gives up on the rendezvous, and may still exit 0. */
  private static final String TAO_FALLBACK = "[Multinode] Using default configs";

  private final Platform.Session session;
  private final Observation job;

  Evidence(Platform.Session session, Observation job) {
    this.session = session;
    this.job = job;
  }

  /** The tails of the ranks whose logs can still be read, as they were printed. */
  List<LogTail> tails() {
    List<RankObservation> started = job.ranks().stream().filter(Ranks::hasStarted).toList();
    return Parallel.map(started, PARALLEL_READS, this::tail).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** The tails as they may be stored: with the job's secrets masked, and long lines cut. */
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

  /** What a user should know even though the job may have exited 0. */
  Optional<String> warning(List<LogTail> tails) {
    return Parallel.map(
            tails,
            PARALLEL_READS,
            tail -> fellBack(tail) ? OptionalInt.of(tail.rank()) : OptionalInt.empty())
        .stream()
        .flatMapToInt(OptionalInt::stream)
        .mapToObj(
            rank ->
                "Warning: TAO ignored the job's node and GPU counts on rank %d ('%s'); the cause is above that line in its log"
                    .formatted(rank, TAO_FALLBACK))
        .findFirst();
  }

  private boolean fellBack(LogTail tail) {
    List<String> lines = new ArrayList<>(tail.lines());
    if (!tail.whole()) {
      job.ranks().stream()
          .filter(rank -> rank.rank() == tail.rank())
          .forEach(rank -> lines.addAll(head(rank)));
    }
    return lines.stream().anyMatch(line -> line.contains(TAO_FALLBACK));
  }

  private Optional<LogTail> tail(RankObservation rank) {
    List<String> lines = new ArrayList<>();
    boolean found =
        read(rank, LogQuery.all().withTail(TAIL_LINES + 1), line -> lines.add(line.text()));
    List<String> last = lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size());
    return found
        ? Optional.of(new LogTail(rank.rank(), last, lines.size() <= TAIL_LINES))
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

  /** A log that cannot be read must not keep the status from being told. */
  private boolean read(RankObservation rank, LogQuery query, LogSink sink) {
    try {
      return LiveLog.read(session, job.jobId(), rank, query, sink, () -> {});
    } catch (PlatformException | CancellationException e) {
      return false;
    }
  }
}
