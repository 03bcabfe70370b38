package dev.taorun.runner;

import dev.taorun.internal.protocol.OutputPaths;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Decides when a pass gives way to the last one, which must get to the final checkpoint before the
 * grace period runs out. The files of a save never give way, because the job may have deleted them
 * since, and the time might not be enough for a newer save. Many threads may use it at once.
 */
final class Handover {
  /** The upload of a smaller file ends soon by itself. */
  private static final long WORTH_CUTTING_BYTES = 8 << 20;

  private final RankContext context;
  private final UploadPolicy.Phase phase;
  private final OutputScan scan;
  private final Set<String> saves;
  private final BooleanSupplier terminated;
  private volatile boolean commandEnded;
  private Optional<Boolean> newerSave = Optional.empty();

  /**
   * The phase and the files are those of the pass that may have to give way.
   *
   * @param terminated whether the runner itself has got SIGTERM
   */
  Handover(
      RankContext context,
      UploadPolicy.Phase phase,
      ChangedFiles changed,
      BooleanSupplier terminated) {
    this.context = context;
    this.phase = phase;
    this.scan = changed.scan();
    this.saves = changed.ofSaves();
    this.terminated = terminated;
  }

  /** Whether the file's upload must not start, because the command has ended during the pass. */
  boolean defers(String path) {
    if (phase != UploadPolicy.Phase.RUNNING || saves.contains(path)) {
      return false;
    }
    if (!commandEnded && context.control().wrapperIsDone(terminated.getAsBoolean())) {
      commandEnded = true;
    }
    return commandEnded;
  }

  /**
   * Whether an upload that is under way must be given up. That wastes its progress, so it is done
   * only when time is short and a checkpoint waits.
   */
  boolean cutsOff(String path, long size) {
    return size >= WORTH_CUTTING_BYTES
        && defers(path)
        && (context.control().isStopping() || terminated.getAsBoolean())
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
