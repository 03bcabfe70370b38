package dev.taorun.runner;

import dev.taorun.internal.protocol.CheckpointNames;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.Sighting;
import dev.taorun.model.Durations;
import dev.taorun.spi.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Tracks the files that a pass could not store in their current state. Such a file usually belongs
 * to a save that is under way. A database or a progress file, though, is pending in pass after
 * pass. That counts as a habit of the job, and must not keep newer checkpoints from being restored.
 */
final class PendingFiles {
  private static final int CHANGES_OF_A_HABIT = 3;
  private static final Duration LONG_WAIT = Duration.ofMinutes(5);

  private final Consumer<String> log;
  private volatile Map<String, Waiting> waiting = Map.of();

  private record Waiting(long changedAt, int changes, Deadline longWait, boolean told) {}

  PendingFiles(Consumer<String> log) {
    this.log = log;
  }

  /**
   * Takes one pass's pending files, and returns those that may be part of a save.
   *
   * @param unstored tells which of the pending files the pass did not store at all
   */
  List<Sighting.Mark> after(List<Sighting.Mark> pending, Predicate<String> unstored) {
    Map<String, Waiting> now = new HashMap<>();
    for (Sighting.Mark file : pending) {
      Waiting before =
          waiting.getOrDefault(
              file.path(), new Waiting(file.changedAt(), 0, Deadline.after(LONG_WAIT), false));
      boolean tell = !before.told() && before.longWait().hasPassed() && unstored.test(file.path());
      if (tell) {
        log.accept(
            file.path()
                + " has not been stored for "
                + Durations.format(LONG_WAIT)
                + ": it stays open, looks half-written, or changes faster than it can be uploaded");
      }
      int changes = before.changes() + (before.changedAt() == file.changedAt() ? 0 : 1);
      now.put(
          file.path(),
          new Waiting(file.changedAt(), changes, before.longWait(), tell || before.told()));
    }
    waiting = now;
    return pending.stream().filter(file -> !isHabit(file.path())).toList();
  }

  boolean isHabit(String path) {
    Waiting file = waiting.get(path);
    return file != null
        && !CheckpointNames.isModelFile(path)
        && (file.longWait().hasPassed()
            || (file.changes() >= CHANGES_OF_A_HABIT && !OutputPaths.hasCheckpointName(path)));
  }
}
