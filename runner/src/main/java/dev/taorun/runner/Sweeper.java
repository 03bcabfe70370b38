package dev.taorun.runner;

import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.Sighting;
import dev.taorun.internal.protocol.Timeline;
import dev.taorun.internal.results.SharedDisk;
import dev.taorun.internal.results.StoredLists;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.StoredObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Deletes what no restore can need any more: old lists, held copies and, under {@code
 * prune_outputs}, the files that the job has deleted.
 *
 * @param ranks the timelines of the ranks that are restored to the same moment
 * @param settled the oldest moment that a restore can still choose
 */
record Sweeper(
    Stores stores, ResultsLayout layout, StoredLists lists, List<Timeline> ranks, long settled) {
  private static final int THREADS = 16;

  /** The versions, paths and origins that the inventories from the settled moment on refer to. */
  private record Needs(Set<String> versions, Set<String> paths, Set<Location> origins) {}

  /**
   * Deletes what one rank no longer needs. That rank must not be uploading. Returns the paths of
   * the output files that were deleted from the store.
   */
  List<String> sweep(Timeline rank) {
    int oldest = rank.at(settled).inventory();
    Set<Integer> kept =
        rank.sightings().stream()
            .map(Sighting::inventory)
            .filter(number -> number >= oldest)
            .collect(toSet());
    List<Location> garbage = new ArrayList<>();
    lists
        .ofRank(rank.rank())
        .filter(
            list ->
                list.attempt() < layout.attempt()
                    || (list.attempt() == layout.attempt()
                        && list.inventory().stream().anyMatch(number -> !kept.contains(number))))
        .forEach(list -> garbage.add(list.object().location()));
    List<StoredObject> held = stores.list(layout.held(rank.rank()));
    Map<Location, String> pruned = new HashMap<>();
    if (!held.isEmpty() || rank.run().rules().prune()) {
      Needs needs = needsOf(rank, kept);
      held.stream()
          .map(StoredObject::location)
          .filter(copy -> !needs.versions().contains(OutputPaths.nameOf(copy.path())))
          .forEach(garbage::add);
      if (rank.run().rules().prune()) {
        pruned.putAll(prunable(rank, needs));
      }
    }
    garbage.addAll(pruned.keySet());
    // If the first deletion is refused, the rest are not tried. Credentials that may not delete
    // then cost only one request.
    if (garbage.isEmpty() || !stores.deleteIfAllowed(garbage.get(0))) {
      return List.of();
    }
    Parallel.forEach(garbage.subList(1, garbage.size()), THREADS, stores::deleteIfAllowed);
    return List.copyOf(pruned.values());
  }

  private Needs needsOf(Timeline rank, Set<Integer> numbers) {
    Needs needs = new Needs(new HashSet<>(), new HashSet<>(), new HashSet<>());
    SharedDisk removals = new SharedDisk(firstRankAtSettled(rank));
    for (int number : numbers) {
      for (Entry entry : lists.inventory(rank.run(), number).entries().values()) {
        if (removals.pathOf(rank.rank(), entry).isPresent()) {
          needs.paths().add(entry.path());
          entry.target().ifPresent(needs.paths()::add);
          entry.file().map(Entry.File::version).ifPresent(needs.versions()::add);
          entry.file().flatMap(Entry.File::origin).ifPresent(needs.origins()::add);
        }
      }
    }
    return needs;
  }

  /**
   * Returns rank 0's inventory at the settled moment, because the folders that rank 0 deleted are
   * deleted for all ranks. It is read only to prune another rank's files.
   */
  private Map<Integer, Inventory> firstRankAtSettled(Timeline other) {
    return ranks.stream()
        .filter(rank -> rank.rank() == 0 && other.rank() != 0 && other.run().rules().prune())
        .findFirst()
        .map(first -> Map.of(0, lists.inventory(first.run(), first.at(settled).inventory())))
        .orElse(Map.of());
  }

  /**
   * Returns the paths that can be pruned, by their keys. A file that rank 0 deleted stays in its
   * own rank's inventory even after it was pruned, so the store is listed to see which are still
   * there.
   */
  private Map<Location, String> prunable(Timeline rank, Needs needs) {
    Set<Location> present = new HashSet<>();
    rank.run().outputs().stream()
        .flatMap(output -> stores.list(layout.destination(output, rank.rank())).stream())
        .forEach(object -> present.add(object.location()));
    Map<Location, String> paths = new HashMap<>();
    for (Entry entry : lists.inventory(rank.run(), rank.newest().inventory()).entries().values()) {
      Optional<Location> key = layout.destination(rank.run().outputs(), rank.rank(), entry.path());
      if (entry.file().isPresent() && !needs.paths().contains(entry.path())) {
        key.filter(found -> entry.isDeleted() || present.contains(found))
            .filter(found -> !needs.origins().contains(found))
            .ifPresent(found -> paths.put(found, entry.path()));
      }
    }
    return paths;
  }
}
