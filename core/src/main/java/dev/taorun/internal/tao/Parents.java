package dev.taorun.internal.tao;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.protocol.ModelKind;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Looks up an earlier job, for the files that a job starts from. */
public record Parents(
    Function<JobId, JobStatus> statuses, Function<JobId, Optional<StoredJob>> results) {

  /**
   * Finds a model for each key for which the parent has one. It fails if the parent has none for
   * any key.
   */
  Map<String, ParentResults.Model> modelsFor(
      JobId parent, Map<String, ModelKind> wanted, Consumer<String> notices) {
    ParentResults stored = resultsOf(parent, notices);
    Map<String, ParentResults.Model> models = new LinkedHashMap<>();
    wanted.forEach((key, kind) -> stored.find(kind).ifPresent(model -> models.put(key, model)));
    if (models.isEmpty()) {
      throw new InvalidInputException(
          "parent",
          "%s stored no file for %s; see 'taorun results %s'"
              .formatted(parent, String.join(" or ", wanted.keySet()), parent));
    }
    return models;
  }

  /** Finds the parent's newest checkpoint, which is a file or a folder. */
  Location checkpointOf(JobId parent, Consumer<String> notices) {
    return resultsOf(parent, notices)
        .latest()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "parent",
                    "%s stored no checkpoint; see 'taorun results %s'".formatted(parent, parent)));
  }

  private ParentResults resultsOf(JobId parent, Consumer<String> notices) {
    requireComplete(parent);
    return results
        .apply(parent)
        .map(job -> new ParentResults(parent, job.results(), job.links(), notices))
        .orElseGet(() -> new ParentResults(parent, List.of(), Map.of(), notices));
  }

  private void requireComplete(JobId parent) {
    JobStatus status = statuses.apply(parent);
    if (status.state() != JobState.COMPLETE) {
      String fix =
          status.state().hasEnded()
              ? "To use a checkpoint of it all the same, put its URI from 'taorun results' in the spec or in 'inputs'"
              : "Wait for it with 'taorun wait " + parent + "'";
      throw new InvalidInputException(
          "parent", parent + " is " + status.state() + ", not Complete. " + fix);
    }
  }
}
