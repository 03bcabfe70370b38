package dev.taorun.platform.docker;

import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.Reason;
import dev.taorun.spi.JobDescription;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A job's containers at one moment. It does no I/O. */
record Snapshot(JobId id, List<Container> containers) {
  Optional<Container> first() {
    return withRole(Container.rankRole(0));
  }

  /**
   * The container through which the job's volume is read. A rank's cannot serve once its runner has
   * removed what it mounts.
   */
  Container door() {
    return withRole(Container.runnerRole(0)).or(this::first).orElseThrow();
  }

  Optional<Container> withRole(String role) {
    return containers.stream().filter(container -> container.role().equals(role)).findFirst();
  }

  boolean isCanceled() {
    return first().filter(container -> container.name().endsWith(Container.CANCELED)).isPresent();
  }

  boolean isOver() {
    return containers.stream()
        .allMatch(container -> container.hasStarted() && !container.isRunning());
  }

  boolean hasFailure() {
    return containers.stream()
        .anyMatch(container -> container.isRank() && container.exitCode() != 0);
  }

  /**
   * Returns the observation, unless the job's first container does not exist yet.
   *
   * @param notes the texts of the files that {@code supervisor.sh} lists, by their names. They
   *     matter only after a failure
   */
  Optional<Observation> observation(Map<String, String> notes) {
    return first()
        .map(
            first -> {
              Observation described = JobDescription.read(id, first.description());
              Observation.Builder job = described.toBuilder();
              IntStream.range(0, described.numNodes())
                  .forEach(
                      index ->
                          withRole(Container.rankRole(index))
                              .ifPresent(container -> job.rank(rank(index, container, notes))));
              if (isCanceled()) {
                job.verdict(JobState.CANCELED);
              }
              return job.build();
            });
  }

  private RankObservation rank(int index, Container container, Map<String, String> notes) {
    RankObservation.Builder rank = RankObservation.builder(index, id + "-" + index).node("docker");
    if (!container.hasStarted()) {
      return rank.waitingFor(
              new Reason(
                  "Queued",
                  "its submit has not started it yet. If that was cut off, cancel the job"))
          .build();
    }
    // A rank counts as running until its runner has made the last upload.
    boolean active =
        container.isRunning()
            || withRole(Container.runnerRole(index)).filter(Container::isRunning).isPresent();
    rank.startedAt(container.startedAt().truncatedTo(ChronoUnit.SECONDS))
        .active(active)
        .stopRequested(
            isCanceled()
                || notes.containsKey(index + ".stopped")
                || (active && hasFailure() && container.exitCode() == 0));
    if (!active) {
      rank.exitCode(container.exitCode()).finishedAt(container.finishedAt());
      Optional.ofNullable(notes.get(index + ".report")).map(String::strip).ifPresent(rank::report);
      if (container.outOfMemory() && container.exitCode() != 0) {
        rank.failure(new Reason("OOMKilled", ""));
      }
    }
    return rank.build();
  }
}
