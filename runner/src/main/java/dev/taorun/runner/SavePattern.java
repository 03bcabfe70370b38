package dev.taorun.runner;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.protocol.OutputPaths;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells from a rank's earlier saves whether a new one has all its files. In doubt, the answer is
 * no.
 *
 * @param earlier the paths of the stored files of earlier saves, including those that the job has
 *     deleted
 */
record SavePattern(Set<String> earlier) {
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  boolean isCompletedBy(Set<String> saved) {
    Set<Optional<String>> folders = saved.stream().map(OutputPaths::saveFolderOf).collect(toSet());
    return !saved.isEmpty()
        && folders.stream()
            .allMatch(
                folder ->
                    folder
                        .map(found -> matchesEarlierFolders(found, saved))
                        .orElseGet(() -> overwritesAll(saved) || continuesSeries(saved)));
  }

  /**
   * Whether {@code step_2} has as many files of each kind as any folder such as {@code step_1} had.
   */
  private boolean matchesEarlierFolders(String folder, Set<String> saved) {
    Map<String, Long> held =
        shapesOf(saved.stream().filter(path -> OutputPaths.isWithin(path, folder)));
    Map<String, List<String>> others =
        earlier.stream()
            .filter(path -> !OutputPaths.isWithin(path, folder))
            .filter(path -> OutputPaths.shapeOf(path).startsWith(OutputPaths.shapeOf(folder) + "/"))
            .collect(groupingBy(path -> OutputPaths.saveFolderOf(path).orElse("")));
    return !others.isEmpty()
        && others.values().stream()
            .flatMap(paths -> shapesOf(paths.stream()).entrySet().stream())
            .allMatch(kind -> held.getOrDefault(kind.getKey(), 0L) >= kind.getValue());
  }

  private static Map<String, Long> shapesOf(Stream<String> paths) {
    return paths.collect(groupingBy(OutputPaths::shapeOf, counting()));
  }

  private boolean overwritesAll(Set<String> saved) {
    return !earlier.isEmpty() && saved.containsAll(earlier);
  }

  /**
   * Whether one file adds to a series such as {@code epoch_1.pt} and {@code epoch_2.pt}. Names that
   * repeat their first number, such as {@code step5_shard0.pt} and {@code step5_shard1.pt}, are no
   * such series.
   */
  private boolean continuesSeries(Set<String> saved) {
    List<String> all = Stream.concat(earlier.stream(), saved.stream()).toList();
    return saved.size() == 1
        && !earlier.isEmpty()
        && shapesOf(all.stream()).size() == 1
        && all.stream().map(SavePattern::firstNumberOf).distinct().count() == all.size();
  }

  private static Optional<String> firstNumberOf(String path) {
    return NUMBER.matcher(OutputPaths.nameOf(path)).results().map(MatchResult::group).findFirst();
  }
}
