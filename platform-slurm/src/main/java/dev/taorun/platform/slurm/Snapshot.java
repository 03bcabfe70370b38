package dev.taorun.platform.slurm;

import static java.util.stream.Collectors.joining;

import dev.taorun.model.JobState;
import dev.taorun.model.Reason;
import dev.taorun.spi.JobDescription;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Turns a job's folder and its line in the queue into an observation. It does no I/O.
 *
 * @param queued is empty if the folder has the outcome
 * @param converter the job that converts its image
 */
record Snapshot(
    FolderState folder, Optional<SlurmQueue.Entry> queued, Optional<SlurmQueue.Entry> converter) {
  private static final Set<String> TOLD_BY_RANKS = Set.of("Complete", "Failed");

  static Snapshot ofEnded(FolderState folder) {
    return new Snapshot(folder, Optional.empty(), Optional.empty());
  }

  /** A rank's name has its run, because core follows each log under a name of its own. */
  static int runOf(RankObservation rank) {
    return rank.name().contains(".") ? Integer.parseInt(rank.name().replaceFirst(".*\\.", "")) : 1;
  }

  Observation observation() {
    Observation.Builder job =
        JobDescription.read(folder.id(), folder.description()).toBuilder()
            .wasRequeued(folder.run() > 1);
    if (!isBackInQueue()) {
      IntStream.range(0, folder.ranks().size())
          .mapToObj(this::rank)
          .flatMap(Optional::stream)
          .forEach(job::rank);
    }
    Optional<FolderState.Outcome> outcome = folder.outcome();
    if (isCanceled()) {
      job.verdict(JobState.CANCELED)
          .finishedAt(folder.canceledAt().orElseGet(() -> outcome.orElseThrow().time()));
    } else if (outcome.isEmpty()) {
      waitingFor().filter(unused -> isBackInQueue() || !folder.hasStarted()).ifPresent(job::reason);
    } else if (!ranksTell()) {
      job.verdict(JobState.ERROR).reason(outcome.get().reason()).finishedAt(outcome.get().time());
    } else if (outcome.get().reason().code().equals("Failed")) {
      job.verdict(JobState.ERROR).finishedAt(outcome.get().time());
    }
    return job.build();
  }

  private boolean isCanceled() {
    return folder.canceledAt().isPresent()
        || folder.outcome().filter(end -> end.reason().code().equals("CANCELLED")).isPresent();
  }

  private boolean ranksTell() {
    return folder.outcome().filter(end -> TOLD_BY_RANKS.contains(end.reason().code())).isPresent();
  }

  private boolean isBackInQueue() {
    return folder.run() > 0
        && folder.outcome().isEmpty()
        && (folder.loss().isPresent()
            || queued.filter(entry -> entry.restarts() > folder.restarts()).isPresent());
  }

  private Optional<Reason> waitingFor() {
    if (folder.converter().isPresent()) {
      String first = "a job with no GPU converts the image first";
      return converter
          .map(Reasons::ofWait)
          .filter(wait -> Reasons.moveAt(wait.code()) != Reasons.Move.NOBODYS)
          .map(
              stuck ->
                  new Reason(
                      stuck.code(),
                      first
                          + ", and that one is stuck, which the option image_partition may mend: "
                          + stuck.message()))
          .or(
              () ->
                  Optional.of(
                      new Reason("Pulling", first + ", which is done once for each image")));
    }
    String before =
        isBackInQueue()
            ? "the job was requeued"
                + folder.loss().map(" since "::concat).orElse(" by Slurm")
                + ". Now "
            : "";
    return queued
        .map(Reasons::ofWait)
        .map(wait -> new Reason(wait.code(), before + wait.message()));
  }

  private Optional<RankObservation> rank(int index) {
    FolderState.Rank state = folder.ranks().get(index);
    Optional<List<String>> started = state.words("started");
    if (started.isEmpty()) {
      return Optional.empty();
    }
    boolean over = folder.outcome().isPresent();
    // A rank may have failed only because its peer's node has died, so the job's script judges
    // first.
    Optional<List<String>> exit =
        state.words("exit").filter(words -> over || isCanceled() || words.get(1).equals("0"));
    RankObservation.Builder rank =
        RankObservation.builder(
                index, folder.id() + "-" + index + (folder.run() > 1 ? "." + folder.run() : ""))
            .startedAt(FolderState.time(started.get().get(0)))
            .node(started.get().get(1))
            .active(!over && exit.isEmpty())
            .stopRequested(
                state.has("stopped")
                    || state.has("signalled")
                    || isCanceled()
                    || (over && !ranksTell()));
    exit.ifPresent(
        words ->
            rank.finishedAt(FolderState.time(words.get(0)))
                .exitCode(Integer.parseInt(words.get(1))));
    if (exit.isPresent() && state.has("report")) {
      rank.report(state.after("report").collect(joining("\n")));
    }
    if (state.has("oom")) {
      rank.failure(new Reason("OOMKilled", ""));
    }
    queued
        .filter(entry -> entry.state().matches("SUSPENDED|STOPPED"))
        .map(Reasons::ofWait)
        .ifPresent(rank::waitingFor);
    return Optional.of(rank.build());
  }
}
