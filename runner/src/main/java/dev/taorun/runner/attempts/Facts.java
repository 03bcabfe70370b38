package dev.taorun.runner.attempts;

import java.util.Optional;

/**
 * What a member knows of its own pod.
 *
 * @param prepared whether its inputs are staged and its container waits for the command's start
 * @param signalled whether the pod has been told to stop
 * @param outcome how the rank ended; empty until the command has ended and the last upload is over
 */
public record Facts(
    boolean prepared, boolean restored, boolean signalled, Optional<Outcome> outcome) {
  /** How a rank's command and its last upload ended. */
  public enum Outcome {
    SUCCESS,
    FAILURE,
    STOPPED,
    /** The job hung, and may be tried again. */
    STALLED
  }
}
