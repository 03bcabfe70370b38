package dev.taorun.internal.tracking;

import dev.taorun.model.JobId;
import dev.taorun.model.LogLine;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Platform;
import dev.taorun.spi.RankObservation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a rank's log from its platform, and drops the line with which the wrapper marks each of its
 * starts. If the rank has restarted in place, only the part since its last start is passed on.
 */
final class LiveLog implements LogSink, Consumer<LogLine> {
  private static final String FIRST_LINE = "taorun: the log begins";

  /** The exit code of a container that could not be started, and so ran no wrapper. */
  private static final int NEVER_RAN = 128;

  /** The file that BASH_ENV names runs before the wrapper, and may print this many lines. */
  private static final int MAX_LINES_BEFORE_START = 200;

  private final LogSink sink;
  private final boolean following;
  private final List<LogLine> held = new ArrayList<>();
  private @Nullable Runnable onStartMissing;
  private int linesBeforeStart;
  private int startsToSkip;

  private LiveLog(LogSink sink, boolean following, @Nullable Runnable onStartMissing) {
    this.sink = sink;
    this.following = following;
    this.onStartMissing = onStartMissing;
  }

  /**
   * Reads as {@link Platform.Session#logs} does. If the start of the log is missing, {@code
   * onStartMissing} runs. Unless the log is followed, that is before any line is passed on.
   */
  static boolean read(
      Platform.Session session,
      Observation job,
      RankObservation rank,
      LogQuery query,
      LogSink sink,
      Runnable onStartMissing) {
    LiveLog log =
        new LiveLog(sink, query.follow(), query.tail().isPresent() ? null : onStartMissing);
    if (job.restartsTogether() && query.tail().isPresent() && !query.follow()) {
      return log.readTailOfLastStart(session, job.jobId(), rank, query);
    }
    if (job.restartsTogether() && query.tail().isEmpty()) {
      session.logs(
          job.jobId(), rank, LogQuery.all(), line -> log.startsToSkip += isStart(line) ? 1 : 0);
    }
    boolean found = session.logs(job.jobId(), rank, query, log);
    if (found && (log.linesBeforeStart > 0 || rank.exitCode().orElse(NEVER_RAN) != NEVER_RAN)) {
      log.startIsMissing();
    }
    return found;
  }

  private boolean readTailOfLastStart(
      Platform.Session session, JobId id, RankObservation rank, LogQuery query) {
    List<LogLine> lines = new ArrayList<>();
    boolean found = session.logs(id, rank, query, lines::add);
    startsToSkip = (int) lines.stream().filter(LiveLog::isStart).count();
    lines.forEach(this);
    flush();
    return found;
  }

  private static boolean isStart(LogLine line) {
    return line.text().endsWith(FIRST_LINE);
  }

  static String rotated(RankObservation rank) {
    return "The start of rank "
        + rank.rank()
        + "'s log is missing: its node has rotated it away. With 'keep_logs: true', whole logs are stored.";
  }

  @Override
  public void accept(LogLine line) {
    if (isStart(line)) {
      onStartMissing = null;
      passHeld();
      startsToSkip--;
      // What came before may have had no newline.
      String before = line.text().substring(0, line.text().length() - FIRST_LINE.length());
      if (!before.isEmpty() && startsToSkip <= 0) {
        sink.accept(LogLine.of(line.rank(), before));
      }
    } else if (startsToSkip <= 0) {
      held.add(line);
      if (onStartMissing == null || following) {
        passHeld();
      }
      if (onStartMissing != null && ++linesBeforeStart > MAX_LINES_BEFORE_START) {
        startIsMissing();
      }
    }
  }

  private void passHeld() {
    held.forEach(sink::accept);
    held.clear();
  }

  @Override
  public void flush() {
    sink.flush();
  }

  private void startIsMissing() {
    Runnable once = onStartMissing;
    onStartMissing = null;
    if (once != null) {
      once.run();
      passHeld();
      flush();
    }
  }
}
