package dev.taorun.internal.plan;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Finds, among an earlier job's results, the files that an action starts from. */
public record Parents(
    Function<JobId, JobStatus> statuses, Function<JobId, Optional<StoredJob>> results) {
  private static final Pattern CHECKPOINT =
      Pattern.compile("\\.(pth|pth\\.tar|pt|ckpt|tlt|hdf5|safetensors)$");

  /** The URI for each of the keys that the parent has a file for. At least one must be. */
  Map<String, String> modelsFor(JobId parent, List<String> keys) {
    JobStatus status = statuses.apply(parent);
    if (status.state() != JobState.COMPLETE) {
      String fix =
          status.state().hasEnded()
              ? "To use a checkpoint of it all the same, put its URI from 'taorun results' in the spec"
              : "Wait for it with 'taorun wait " + parent + "'";
      throw new InvalidInputException(
          "parent", parent + " is " + status.state() + ", not Complete. " + fix);
    }
    Map<String, String> uris = new LinkedHashMap<>();
    results
        .apply(parent)
        .map(StoredJob::newestFirst)
        .ifPresent(
            files ->
                keys.forEach(
                    key ->
                        files.stream()
                            .filter(file -> kindFor(key).matcher(file.path()).find())
                            .findFirst()
                            .ifPresent(file -> uris.put(key, file.toString()))));
    if (uris.isEmpty()) {
      throw new InvalidInputException(
          "parent",
          parent
              + " stored no file for "
              + String.join(" or ", keys)
              + "; see 'taorun results "
              + parent
              + "'");
    }
    return uris;
  }

  private static Pattern kindFor(String key) {
    String name = key.substring(key.lastIndexOf('.') + 1);
    if (name.contains("onnx")) {
      return Pattern.compile("\\.onnx$");
    }
    return name.contains("engine") ? Pattern.compile("\\.(engine|trt)$") : CHECKPOINT;
  }
}
