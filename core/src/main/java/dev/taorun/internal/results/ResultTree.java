package dev.taorun.internal.results;

import dev.taorun.internal.protocol.CheckpointNames;
import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.model.Restore;
import dev.taorun.model.Result;
import dev.taorun.spi.StoredObject;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * A job's results as a client lists and downloads them.
 *
 * @param tree the files, links and folders, by their paths in a download
 */
public record ResultTree(SortedMap<String, Placed> tree) {
  /**
   * Returns every stored file, with what the inventories say about it. Each rank above 0 has its
   * own folder.
   */
  public static ResultTree byRank(StoredJob job) {
    Map<Integer, Inventory> inventories =
        StoredLists.read(job.stores(), job.layout(), StoredLists::newestInventories);
    SortedMap<String, StoredObject> files = job.files();
    SortedMap<String, Placed> tree = new TreeMap<>();
    files.forEach((path, object) -> tree.put(path, Placed.unlisted(path, object)));
    SharedDisk disk = new SharedDisk(inventories);
    inventories.forEach(
        (rank, inventory) -> {
          for (Entry entry : inventory.entries().values()) {
            String path = ResultsLayout.pathOf(entry.path(), rank);
            boolean present = disk.pathOf(rank, entry).equals(Optional.of(entry.path()));
            if (entry.file().isPresent() && files.containsKey(path)) {
              Entry told = present ? entry : entry.in(Entry.State.DELETED);
              tree.put(
                  path,
                  new Placed(
                      path, rank, whole(told, files.get(path)), Optional.of(files.get(path))));
            } else if (entry.file().isEmpty() && present && !isBareTop(entry, rank, inventory)) {
              tree.put(path, new Placed(path, rank, entry, Optional.empty()));
            }
          }
        });
    // What was a file at an earlier upload may have become a link since.
    job.links()
        .forEach(
            (path, target) ->
                tree.merge(
                    path,
                    Placed.link(path, target),
                    (known, link) -> known.object().isPresent() ? link : known));
    return new ResultTree(tree);
  }

  /** What a restore of all ranks' files would give. */
  public static ResultTree merged(StoredJob job) {
    return new ResultTree(Recovery.of(job, 0, Restore.MERGED, Long.MAX_VALUE).tree());
  }

  /**
   * Adjusts an entry to its object's size. The object may be newer than the inventory, and a
   * download then gives all of it.
   */
  private static Entry whole(Entry entry, StoredObject object) {
    Entry.File file = entry.file().orElseThrow();
    return file.size() == object.size()
        ? entry
        : entry.with(
            new Entry.File(
                object.size(), file.executable(), "", 0, file.growth(), Optional.empty()));
  }

  /** A rank that wrote nothing to an output gets no folder for it. */
  private static boolean isBareTop(Entry entry, int rank, Inventory inventory) {
    return rank > 0
        && OutputPaths.folderOf(entry.path()).isEmpty()
        && inventory.entries().subMap(entry.path() + "/", entry.path() + "0").isEmpty();
  }

  ResultTree only(Predicate<String> isWanted) {
    SortedMap<String, Placed> wanted = new TreeMap<>(tree);
    wanted.keySet().removeIf(isWanted.negate());
    return new ResultTree(wanted);
  }

  public List<Result> results() {
    return tree.values().stream()
        .flatMap(
            placed ->
                placed.object().stream()
                    .map(
                        object ->
                            Result.builder(placed.path(), object.location(), object.size())
                                .checkpoint(CheckpointNames.isModelFile(placed.path()))
                                .deleted(placed.entry().isDeleted())
                                .build()))
        .toList();
  }

  /**
   * Returns the tree without the deleted files whose names clash with other paths. A store that
   * forbids deleting may hold both a file and the folder that later took its name.
   */
  ResultTree withoutClashes() {
    NavigableMap<String, Placed> rest = new TreeMap<>(tree);
    rest.values().removeIf(placed -> placed.entry().isDeleted() && clashes(placed.path(), rest));
    return new ResultTree(rest);
  }

  private static boolean clashes(String path, NavigableMap<String, Placed> tree) {
    return !tree.subMap(path + "/", path + "0").isEmpty()
        || OutputPaths.upFrom(path)
            .skip(1)
            .map(above -> Optional.ofNullable(tree.get(above)))
            .anyMatch(above -> above.filter(found -> !found.entry().isFolder()).isPresent());
  }
}
