package dev.taorun.internal.tao;

import java.util.List;
import java.util.Optional;

/**
 * Holds what TAO's programs expect of any job that runs them, and what can be learned from their
 * logs.
 */
public final class TaoConventions {
  /** NVIDIA's SDK gives every job its id in this variable, and TAO's scripts read it. */
  public static final String JOB_ID_VARIABLE = "TAO_JOB_ID";

  /** As with NVIDIA's SDK, every job gets these keys to the model hubs if they are set. */
  public static final List<String> PASSED_SECRETS = List.of("NGC_KEY", "HF_TOKEN");

  /** TAO prints this near its start when it gives up on the rendezvous, and may still exit 0. */
  private static final String FALLBACK = "[Multinode] Using default configs";

  private TaoConventions() {}

  /** Returns a warning if these lines of a rank's log show that TAO trained on that node alone. */
  public static Optional<String> fallbackWarning(int rank, List<String> lines) {
    String warning =
        "Warning: TAO ignored the job's node and GPU counts on rank %d ('%s'); the cause is above that line in its log";
    return lines.stream()
        .filter(line -> line.contains(FALLBACK))
        .findAny()
        .map(line -> warning.formatted(rank, FALLBACK));
  }
}
