package dev.taorun.internal.tracking;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.format.Values;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.RankObservation;
import java.util.ArrayList;
import java.util.List;

/** Works out the job that continues an ended one. */
public record Resumption(TrackedJob job) {
  /** The keys of the new job. */
  public Value.Mapping keys() {
    JobStatus status = job.view().status();
    if (status.state() == JobState.PENDING || status.state() == JobState.RUNNING) {
      throw refusal("is " + status.state() + ". Wait for it to end, or cancel it first");
    }
    if (status.state() != JobState.COMPLETE
        && job.settledView().isEmpty()
        && job.observe().stream()
            .flatMap(seen -> seen.ranks().stream())
            .anyMatch(RankObservation::active)) {
      throw refusal(
          "is still storing its last outputs. 'taorun wait " + job.id() + "' waits for that");
    }
    Location folder =
        job.resultsDir()
            .orElseThrow(() -> refusal("stored no outputs to resume from. Submit it again"));
    Value.Mapping keys =
        job.spec().orElseThrow(() -> refusal("is in neither this machine's history nor " + folder));
    // The earlier ones stay, for a job that ended before it had stored again what it had restored.
    List<String> folders =
        new ArrayList<>(keys.get("resume_from").map(Values::texts).orElse(List.of()));
    folders.add(folder.toString());
    return keys.with("resume_from", Value.ofTexts(folders));
  }

  private InvalidInputException refusal(String why) {
    return new InvalidInputException("", "Job " + job.id() + " " + why + ".");
  }
}
