package dev.taorun.runner;

import dev.taorun.internal.protocol.OutputPaths;
import java.util.Optional;

/**
 * Decides when a pass gives way to the last one, which must get to the final checkpoint before the
 * grace period runs out. Many threads may use it at once.
 */
final class Handover {
  /** The upload of a smaller file ends soon by itself. */
  private static final long WORTH_CUTTING_BYTES = 8 << 20;

  private final RankContext context;
  private final UploadPolicy.Phase phase;
  private final OutputScan scan;
  private Optional<Boolean> newerSave = Optional.empty();

  /** The phase and the scan are those of the pass that may have to give way. */
  Handover(RankContext context, UploadPolicy.Phase phase, OutputScan scan) {
    this.context = context;
    this.phase = phase;
    this.scan = scan;
  }

  /** Whether the command has ended during the pass, which then starts no more uploads. */
  boolean isDue() {
    return phase == UploadPolicy.Phase.RUNNING && context.control().exit().isPresent();
  }

  /**
   * Whether an upload that is under way must be given up. That wastes its progress, so it is done
   * only when time is short and a checkpoint waits. An earlier checkpoint is finished, because the
   * time might not be enough for the newer one.
   */
  boolean cutsOff(String path, long size) {
    return size >= WORTH_CUTTING_BYTES
        && !OutputPaths.isCheckpoint(path)
        && isDue()
        && context.control().isStopping()
        && hasNewerSave();
  }

  /** One look is enough, because the command has ended. */
  private synchronized boolean hasNewerSave() {
    if (newerSave.isEmpty()) {
      newerSave =
          Optional.of(
              OutputScan.of(context).files().entrySet().stream()
                  .filter(file -> !file.getValue().equals(scan.files().get(file.getKey())))
                  .anyMatch(file -> OutputPaths.isCheckpoint(file.getKey())));
    }
    return newerSave.get();
  }
}
