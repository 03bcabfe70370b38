package dev.taorun.internal.tracking;

import static java.util.stream.Collectors.toMap;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.history.LogTail;
import dev.taorun.internal.outcome.Ranks;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.LogLine;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Reads a job's log from the platform, the results root or the history: whichever has most of it.
 */
public record LogReader(TrackedJob job, LogQuery query, LogSink sink) {

  /** Reads what has been printed so far, rank after rank. */
  public void read() {
    Optional<Observation> observation = job.observe();
    JobView view = new Tracker(job).update(observation);
    if (asksForEarlierAttempt(view.status())) {
      readEarlierAttempt(view);
      return;
    }
    Map<Integer, RankObservation> started =
        observation.stream()
            .flatMap(seen -> seen.ranks().stream())
            .filter(Ranks::hasLog)
            .collect(toMap(RankObservation::rank, rank -> rank));
    List<Integer> lost = new ArrayList<>();
    for (int rank : begin(view.replicas().size())) {
      RankObservation live = started.get(rank);
      if (!(live != null && readLive(observation.orElseThrow(), live, view.status()))
          && !readKept(rank, view.status())) {
        lost.add(rank);
      }
    }
    sink.flush();
    explain(lost, view.status());
  }

  /** Reads every rank as it prints, until the job has ended. */
  public JobStatus follow(Consumer<JobStatus> onChange) throws InterruptedException {
    JobView view = new Tracker(job).refresh();
    if ((view.status().state().hasEnded() && job.settledView().isPresent())
        || asksForEarlierAttempt(view.status())) {
      read();
      onChange.accept(view.status());
      return view.status();
    }
    // An elastic job may grow while it is followed.
    List<Integer> ranks =
        begin(job.observe().map(Observation::mostNodes).orElse(view.replicas().size()));
    try (Followers followers = new Followers(job, query, sink, Set.copyOf(ranks))) {
      JobStatus end =
          new Waiter(job, status -> announce(status, onChange), followers::update)
              .withProgress()
              .await(Optional.empty());
      Set<Integer> read = followers.finish();
      List<Integer> lost =
          ranks.stream()
              .filter(rank -> rank < end.nodes().orElse(ranks.size()))
              .filter(rank -> !read.contains(rank) && !readKept(rank, end))
              .toList();
      sink.flush();
      explain(lost, end);
      onChange.accept(end);
      return end;
    }
  }

  private boolean asksForEarlierAttempt(JobStatus status) {
    if (query.attempt().isEmpty()) {
      return false;
    }
    int newest =
        status
            .resultsDir()
            .map(folder -> job.results().require(folder).inNewestAttempt().layout().attempt())
            .orElse(1);
    if (query.attempt().getAsInt() > newest) {
      throw new InvalidInputException(
          "attempt", "the newest attempt of " + job.id() + " is " + newest);
    }
    return query.attempt().getAsInt() < newest;
  }

  private void readEarlierAttempt(JobView view) {
    int nodes =
        view.status()
            .resultsDir()
            .flatMap(
                folder ->
                    job.results().require(folder).inAttempt(query.attempt().getAsInt()).members())
            .map(List::size)
            .orElse(view.replicas().size());
    List<Integer> lost =
        begin(nodes).stream()
            .filter(rank -> !job.results().readLog(view.status(), rank, false, query, sink))
            .toList();
    sink.flush();
    if (!lost.isEmpty()) {
      job.notice(Ranks.name(lost) + ": no log was stored in that attempt.");
    }
  }

  /**
   * Passes on a status, except the final one, which is held back until after the log's last line.
   */
  private static void announce(JobStatus status, Consumer<JobStatus> onChange) {
    if (status.state() == JobState.PENDING || status.state() == JobState.RUNNING) {
      onChange.accept(status);
    }
  }

  private List<Integer> begin(int numNodes) {
    if (query.rank().orElse(0) >= numNodes) {
      throw new InvalidInputException(
          "rank", "the last rank of " + job.id() + " is " + (numNodes - 1));
    }
    List<Integer> ranks =
        query.rank().isPresent()
            ? List.of(query.rank().getAsInt())
            : IntStream.range(0, numNodes).boxed().toList();
    sink.begin(ranks.size());
    return ranks;
  }

  /**
   * Reads a rank that the platform still has. A complete stored log is preferred, because the
   * platform rotates long logs and drops their beginning.
   */
  private boolean readLive(Observation observation, RankObservation rank, JobStatus status) {
    if (rank.exitCode().isPresent()
        && job.results().readLog(status, rank.rank(), true, query, sink)) {
      return true;
    }
    try {
      return LiveLog.read(
          job.session(),
          observation,
          rank,
          query.withFollow(false),
          sink,
          () -> {
            if (job.results().readLog(status, rank.rank(), false, query, sink)) {
              throw new CancellationException("the stored log has the start");
            }
            job.noticeRotation(rank);
          });
    } catch (CancellationException e) {
      return true;
    }
  }

  private boolean readKept(int rank, JobStatus status) {
    return job.results().readLog(status, rank, false, query, sink) || readSaved(rank);
  }

  private boolean readSaved(int rank) {
    Optional<LogTail> saved =
        job.savedTails().stream().filter(kept -> kept.rank() == rank).findFirst();
    if (saved.isEmpty()) {
      return false;
    }
    LogTail tail = saved.get();
    sink.flush();
    job.notice(
        "Rank %d's log is gone from the platform. This is the copy in the history, which %s."
            .formatted(
                rank,
                tail.whole()
                    ? "may be cut at its end"
                    : "is cut to its last " + tail.lines().size() + " lines"));
    int skipped = Math.max(0, tail.lines().size() - query.tail().orElse(Integer.MAX_VALUE));
    tail.lines().stream().skip(skipped).forEach(text -> sink.accept(LogLine.of(rank, text)));
    return true;
  }

  private void explain(List<Integer> ranksWithoutLog, JobStatus status) {
    if (!ranksWithoutLog.isEmpty()) {
      String why =
          status.state() == JobState.PENDING
              ? "no log yet. " + status.message()
              : "no log; it never started, or was removed before anyone saved it.";
      job.notice(Ranks.name(ranksWithoutLog) + ": " + why);
    }
  }
}
