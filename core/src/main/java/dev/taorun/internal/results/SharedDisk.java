package dev.taorun.internal.results;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.Removal;
import dev.taorun.model.Restore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * Merges the ranks' inventories into the one tree that they would have had on a shared disk. It
 * does no I/O.
 */
public final class SharedDisk {
  private final Map<Integer, Inventory> inventories;
  private final Map<String, List<Remover>> removers = new HashMap<>();

  /** An entry of a rank, and its path on the shared disk, which a rename may have changed. */
  public record Item(String path, int rank, Entry entry) {}

  /** A rank's removal, which affects what the other ranks wrote before {@code limit}. */
  private record Remover(int rank, Removal removal, long limit) {}

  public SharedDisk(Map<Integer, Inventory> inventories) {
    this.inventories = inventories;
    inventories.forEach(
        (rank, inventory) ->
            inventory
                .removals()
                .forEach(
                    removal ->
                        removers
                            .computeIfAbsent(removal.path(), path -> new ArrayList<>())
                            .add(new Remover(rank, removal, limitOf(removal, inventory)))));
  }

  /**
   * Returns the time before which a removal affects other ranks' files. Shards are often written
   * just before their folder is renamed, or just after it is deleted and created again. The ranks'
   * clocks differ slightly, so in both cases the limit is moved in the direction that keeps the
   * shards.
   */
  private static long limitOf(Removal removal, Inventory remover) {
    if (removal.movedTo().isPresent()) {
      return removal.at() + Saves.CLOCK_SLACK_MILLIS;
    }
    Entry again = remover.entries().get(removal.path());
    return removal.at() - (again == null || again.isDeleted() ? 0 : Saves.CLOCK_SLACK_MILLIS);
  }

  /** Where a rank's entry is on the shared disk; empty if any rank has deleted it. */
  public Optional<String> pathOf(int rank, Entry entry) {
    if (entry.isDeleted()) {
      return Optional.empty();
    }
    String path = entry.path();
    long movedAt = Long.MIN_VALUE;
    for (Optional<Removal> next = nextRemoval(rank, entry, path, movedAt);
        next.isPresent();
        next = nextRemoval(rank, entry, path, movedAt)) {
      Removal removal = next.get();
      if (removal.movedTo().isEmpty()) {
        return Optional.empty();
      }
      path = removal.move(path).orElseThrow();
      movedAt = removal.at();
    }
    return Optional.of(path);
  }

  private Optional<Removal> nextRemoval(int rank, Entry entry, String path, long after) {
    return OutputPaths.upFrom(path)
        .flatMap(above -> removers.getOrDefault(above, List.of()).stream())
        .filter(remover -> remover.rank() != rank && remover.removal().at() > after)
        .filter(remover -> entry.age() > 0 || entry.changedAt() < remover.limit())
        .map(Remover::removal)
        .min(comparingLong(Removal::at));
  }

  /** Returns what a restore gives to the viewing rank, by path. */
  public SortedMap<String, Item> seenBy(int viewer, Restore restore) {
    // With Restore.OWN the viewer's own file wins. Otherwise the lowest rank wins, except that a
    // file which was only restored never wins over one written since.
    Comparator<Item> precedence =
        restore == Restore.OWN
            ? comparingInt(item -> item.rank() == viewer ? 0 : 1)
            : comparingInt((Item item) -> item.entry().age()).thenComparingInt(Item::rank);
    NavigableMap<String, Item> tree = new TreeMap<>();
    inventories.keySet().stream()
        .filter(rank -> isGiven(rank, viewer, restore))
        .flatMap(this::itemsOf)
        .filter(item -> !item.entry().isStump())
        .forEach(item -> tree.merge(item.path(), item, BinaryOperator.minBy(precedence)));
    List.copyOf(tree.values()).forEach(item -> bringBackTarget(item, tree));
    tree.keySet().removeIf(path -> isBelowAFile(path, tree));
    tree.values()
        .removeIf(item -> item.entry().target().filter(to -> !holds(tree, to)).isPresent());
    return tree;
  }

  /** Whether the viewer gets any of this rank's files. */
  static boolean isGiven(int rank, int viewer, Restore restore) {
    return rank == 0 || restore == Restore.MERGED || (restore == Restore.OWN && rank == viewer);
  }

  /** The entries of a rank that no rank has deleted. */
  public Stream<Item> itemsOf(int rank) {
    return entriesOf(rank).values().stream()
        .flatMap(entry -> pathOf(rank, entry).map(path -> new Item(path, rank, entry)).stream());
  }

  /**
   * Restores a link's target even though it was deleted. A link is listed with a deleted target
   * only while its newer target is not stored whole.
   */
  private void bringBackTarget(Item link, NavigableMap<String, Item> tree) {
    link.entry()
        .target()
        .filter(target -> !holds(tree, target))
        .map(target -> entriesOf(link.rank()).get(target))
        .filter(target -> target.file().isPresent())
        .ifPresent(target -> tree.put(target.path(), new Item(target.path(), link.rank(), target)));
  }

  /**
   * Whether the tree has this path. A path below a link counts, because it may be reachable through
   * that link.
   */
  private static boolean holds(NavigableMap<String, Item> tree, String path) {
    String next = tree.ceilingKey(path + "/");
    return tree.containsKey(path)
        || (next != null && next.startsWith(path + "/"))
        || isBelowAFile(path, tree);
  }

  private static boolean isBelowAFile(String path, Map<String, Item> tree) {
    return OutputPaths.upFrom(path)
        .skip(1)
        .flatMap(above -> Stream.ofNullable(tree.get(above)))
        .anyMatch(item -> !item.entry().isFolder());
  }

  private SortedMap<String, Entry> entriesOf(int rank) {
    return inventories.getOrDefault(rank, Inventory.empty()).entries();
  }
}
