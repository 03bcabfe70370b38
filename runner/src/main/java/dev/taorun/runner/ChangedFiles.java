package dev.taorun.runner;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.OutputPaths;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Judges which of the files that a pass must upload belong to a save. It does no I/O.
 *
 * @param paths the checkpoints first, and the newest first within each kind
 * @param ledger what was stored before the pass
 */
record ChangedFiles(List<String> paths, OutputScan scan, Ledger ledger) {
  private static final int URGENT_FILES = 200;
  private static final long SMALL_BYTES = 1 << 20;
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  /**
   * Returns the checkpoints, and the files beside them that may be part of the same save. Those are
   * large, overwritten, or in a folder that is named after a save.
   */
  Set<String> ofSaves() {
    Set<String> folders = checkpoints().stream().map(OutputPaths::folderOf).collect(toSet());
    return paths.stream()
        .filter(path -> folders.contains(OutputPaths.folderOf(path)))
        .filter(
            path ->
                OutputPaths.isCheckpoint(path)
                    || isLarge(path)
                    || ledger.own(path).isPresent()
                    || OutputPaths.saveFolderOf(path).isPresent())
        .collect(toSet());
  }

  /**
   * Returns the files that the last pass uploads only after it has listed the saves, in case time
   * runs out. The newest small files do not wait, because one of them may name the checkpoint.
   */
  Set<String> apartFromSaves() {
    Set<String> saves = ofSaves();
    List<String> others = paths.stream().filter(not(OutputPaths::isCheckpoint)).toList();
    return IntStream.range(0, saves.isEmpty() ? 0 : others.size())
        .filter(index -> index >= URGENT_FILES || isLarge(others.get(index)))
        .mapToObj(others::get)
        .filter(not(saves::contains))
        .collect(toSet());
  }

  /**
   * Whether one checkpoint has changed, and the earlier ones show that the job saves one file at a
   * time. It then either overwrites its only checkpoint, or adds to a series such as {@code
   * epoch_1.pt} and {@code epoch_2.pt}. Names that repeat their first number, such as {@code
   * step5_shard0.pt} and {@code step5_shard1.pt}, are no such series.
   */
  boolean isWholeSave() {
    List<String> saved = checkpoints();
    if (saved.size() != 1 || OutputPaths.saveFolderOf(saved.get(0)).isPresent()) {
      return false;
    }
    String path = saved.get(0);
    List<String> earlier =
        ledger.inventory().entries().values().stream()
            .filter(entry -> entry.file().isPresent())
            .map(Entry::path)
            .filter(OutputPaths::isCheckpoint)
            .toList();
    if (earlier.isEmpty() || earlier.contains(path)) {
      return earlier.size() == 1;
    }
    return earlier.stream().map(OutputPaths::shapeOf).allMatch(OutputPaths.shapeOf(path)::equals)
        && earlier.stream().map(ChangedFiles::firstNumberOf).distinct().count() == earlier.size();
  }

  private static String firstNumberOf(String path) {
    return NUMBER
        .matcher(OutputPaths.nameOf(path))
        .results()
        .map(MatchResult::group)
        .findFirst()
        .orElse("");
  }

  private List<String> checkpoints() {
    return paths.stream().filter(OutputPaths::isCheckpoint).toList();
  }

  private boolean isLarge(String path) {
    return requireNonNull(scan.files().get(path)).stamp().size() > SMALL_BYTES;
  }
}
