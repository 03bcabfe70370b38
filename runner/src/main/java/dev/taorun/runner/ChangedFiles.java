package dev.taorun.runner;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.OutputPaths;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Judges which of the files that a pass must upload belong to a save. It does no I/O. */
final class ChangedFiles {
  private static final int URGENT_FILES = 200;
  private static final long SMALL_BYTES = 1 << 20;

  private final List<String> paths;
  private final OutputScan scan;
  private final Ledger ledger;
  private final Set<String> saves;

  /**
   * Judges the files before any of them is uploaded.
   *
   * @param paths the checkpoints first, and the newest first within each kind
   */
  ChangedFiles(List<String> paths, OutputScan scan, Ledger ledger) {
    this.paths = paths;
    this.scan = scan;
    this.ledger = ledger;
    this.saves = paths.isEmpty() ? Set.of() : findSaves();
  }

  List<String> paths() {
    return paths;
  }

  OutputScan scan() {
    return scan;
  }

  /**
   * Returns the checkpoints, the other files of their saves, and the overwritten files beside them.
   */
  Set<String> ofSaves() {
    return saves;
  }

  private Set<String> findSaves() {
    return savesAmong(
            paths,
            saveFoldersOf(scan.files().keySet()),
            path -> isLarge(path) || ledger.own(path).isPresent())
        .collect(toSet());
  }

  /**
   * Returns the files that the last pass uploads only after it has listed the saves, in case time
   * runs out. The newest small files do not wait, because one of them may name the checkpoint.
   */
  Set<String> apartFromSaves() {
    List<String> others = paths.stream().filter(not(OutputPaths::isCheckpoint)).toList();
    return IntStream.range(0, saves.isEmpty() ? 0 : others.size())
        .filter(index -> index >= URGENT_FILES || isLarge(others.get(index)))
        .mapToObj(others::get)
        .filter(not(saves::contains))
        .collect(toSet());
  }

  /** Whether the earlier saves show that the changed files include all of a new one. */
  boolean isWholeSave() {
    Map<String, Long> sizes = new HashMap<>();
    for (Entry entry : ledger.inventory().entries().values()) {
      entry.file().ifPresent(file -> sizes.put(entry.path(), file.size()));
    }
    SavePattern pattern = new SavePattern(trainingStateAmong(sizes));
    return pattern.isCompletedBy(
        trainingStateAmong(paths.stream().collect(toMap(path -> path, this::sizeOf))));
  }

  /**
   * Returns the checkpoints, all else in a save's folder, and the dumps and large files beside a
   * checkpoint, but no logs.
   */
  private static Set<String> trainingStateAmong(Map<String, Long> sizes) {
    Set<String> files = sizes.keySet();
    return savesAmong(
            files,
            saveFoldersOf(files),
            path -> OutputPaths.isDump(path) || requireNonNull(sizes.get(path)) > SMALL_BYTES)
        .filter(not(OutputPaths::isLog))
        .collect(toSet());
  }

  /**
   * Returns the checkpoints, all else in the saves' folders, and the companions that lie beside a
   * checkpoint.
   */
  private static Stream<String> savesAmong(
      Collection<String> files, Set<String> saveFolders, Predicate<String> isCompanion) {
    Set<String> folders =
        files.stream()
            .filter(OutputPaths::isCheckpoint)
            .map(OutputPaths::folderOf)
            .collect(toSet());
    return files.stream()
        .filter(
            path ->
                OutputPaths.upFrom(path).anyMatch(saveFolders::contains)
                    || (folders.contains(OutputPaths.folderOf(path))
                        && (OutputPaths.isCheckpoint(path) || isCompanion.test(path))));
  }

  /**
   * A folder such as {@code epoch_3} is a save's only if it holds a checkpoint. It might hold a
   * million images instead.
   */
  private static Set<String> saveFoldersOf(Set<String> files) {
    return files.stream()
        .filter(OutputPaths::isCheckpoint)
        .flatMap(path -> OutputPaths.saveFolderOf(path).stream())
        .collect(toSet());
  }

  private boolean isLarge(String path) {
    return sizeOf(path) > SMALL_BYTES;
  }

  private long sizeOf(String path) {
    return requireNonNull(scan.files().get(path)).stamp().size();
  }
}
