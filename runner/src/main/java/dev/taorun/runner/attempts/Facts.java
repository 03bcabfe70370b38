package dev.taorun.runner.attempts;

import java.util.Optional;

/**
 * What a member knows of its own pod.
 *
 * @param prepared whether its inputs are staged and its container waits for the command's start
 * @param signalled whether the pod has been told to stop
 * @param outcome how the rank ended; empty until the command has ended and the last upload is over
 * @param gathered whether an elastic attempt has waited long enough for further members
 * @param mayGrow whether an elastic job last grew long enough ago
 */
public record Facts(
    boolean prepared,
    boolean restored,
    boolean signalled,
    Optional<Outcome> outcome,
    boolean gathered,
    boolean mayGrow) {
  /** The facts of a job that is not elastic. */
  public Facts(boolean prepared, boolean restored, boolean signalled, Optional<Outcome> outcome) {
    this(prepared, restored, signalled, outcome, false, false);
  }

  /** How a rank's command and its last upload ended. */
  public enum Outcome {
    SUCCESS,
    FAILURE,
    STOPPED,
    /** The job hung, and may be tried again. */
    STALLED
  }
}
