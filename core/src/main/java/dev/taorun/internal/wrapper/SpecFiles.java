package dev.taorun.internal.wrapper;

import java.util.Map;
import java.util.Optional;

/**
 * The paths at which a rank finds a job's spec.
 *
 * @param resuming the shipped spec for a start that finds a checkpoint of the job's own
 * @param writable where the wrapper copies the one that applies
 * @param kept the spec's file name and its text without secrets, for the results
 */
public record SpecFiles(
    String shipped, Optional<String> resuming, String writable, Map.Entry<String, String> kept) {
  /** The wrapper replaces this word in the resuming spec by the checkpoint that was restored. */
  public static final String CHECKPOINT_MARK = "TAORUN_OWN_CHECKPOINT";

  /** The wrapper replaces this word in an elastic job's spec by the attempt's number of nodes. */
  public static final String NODES_MARK = "TAORUN_NODES_OF_ATTEMPT";
}
