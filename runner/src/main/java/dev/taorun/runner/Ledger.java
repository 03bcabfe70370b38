package dev.taorun.runner;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.Removal;
import dev.taorun.internal.protocol.Timeline;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Records what one rank has stored, and is updated from each scan of the rank's disk. It does no
 * I/O, and only one thread may change it.
 */
final class Ledger {
  private final int rank;
  private final boolean hasPeers;
  private final StoreClock clock;
  private final NavigableMap<String, Entry> entries;
  private final SortedMap<String, Removal> removals = new TreeMap<>();

  /**
   * The other ranks' files that a restore gave to this rank. Those ranks store them, so this one
   * does not.
   */
  private final Map<String, Entry> foreign;

  private long lastScan = Timeline.START;
  private boolean changed;

  Ledger(int rank, boolean hasPeers, StoreClock clock, Inventory own, Inventory foreign) {
    this.rank = rank;
    this.hasPeers = hasPeers;
    this.clock = clock;
    this.entries = new TreeMap<>(own.entries());
    this.foreign = new HashMap<>(foreign.entries());
    own.removals().forEach(removal -> removals.put(removal.path(), removal));
  }

  /**
   * Returns the inventory. Its entries are not copied, so later changes to the ledger show in them.
   */
  Inventory inventory() {
    return new Inventory(entries, List.copyOf(removals.values()));
  }

  /** Whether the inventory has changed since {@link #listed}. */
  boolean hasChanged() {
    return changed;
  }

  void listed() {
    changed = false;
  }

  Optional<Entry> own(String path) {
    return Optional.ofNullable(entries.get(path));
  }

  /** The stored copy that a file at this path would take the place of. */
  Optional<Entry> copyOf(String path) {
    return own(path)
        .filter(entry -> entry.state() == Entry.State.PRESENT)
        .or(() -> Optional.ofNullable(foreign.get(path)))
        .or(() -> own(path))
        .filter(entry -> entry.file().isPresent());
  }

  /** Whether the path is as it was when it was listed, by this rank or by another. */
  boolean isUnchanged(String path, Stamp stamp) {
    return Stream.of(entries, foreign)
        .flatMap(known -> Stream.ofNullable(known.get(path)))
        .anyMatch(entry -> !entry.isDeleted() && entry.stamp() == stamp.digest());
  }

  void put(Entry entry) {
    changed |= !entry.equals(entries.put(entry.path(), entry));
  }

  void forget(String path) {
    changed |= entries.remove(path) != null;
  }

  /**
   * Returns the stored files that must be deleted from the store because a file has become a
   * folder, or a folder has become a file or a link. Some stores cannot hold both under one name.
   */
  List<Entry> displacedBy(OutputScan scan) {
    return entries.values().stream()
        .filter(entry -> entry.file().isPresent() && !scan.files().containsKey(entry.path()))
        .filter(
            entry ->
                scan.folders().containsKey(entry.path())
                    || OutputPaths.upFrom(entry.path())
                        .anyMatch(
                            path ->
                                scan.files().containsKey(path) || scan.links().containsKey(path)))
        .toList();
  }

  /**
   * Records the folders, links and deletions that a scan shows. The caller must already have {@link
   * #put} the files that it uploaded.
   *
   * @param watched the folder removals that {@link FolderWatch} saw, with their times
   * @param unstored the files that are on the disk but are not stored whole
   */
  void update(OutputScan scan, long scannedAt, Collection<Removal> watched, Set<String> unstored) {
    watched.forEach(this::note);
    Stream.concat(entries.values().stream(), foreign.values().stream())
        .filter(entry -> entry.state() == Entry.State.PRESENT && scan.lacks(entry.path()))
        .toList()
        .forEach(entry -> noteGone(entry, scan));
    scan.folders()
        .forEach(
            (path, stamp) -> {
              if (!isUnchanged(path, stamp)) {
                put(entryOf(path, new Entry.Folder(), stamp));
              }
            });
    scan.links().forEach((path, link) -> updateLink(path, link, scan, unstored));
    lastScan = scannedAt;
  }

  Entry entryOf(String path, Entry.Body body, Stamp stamp) {
    return new Entry(
        path,
        body,
        stamp.modifiedAt(),
        clock.of(stamp.changedAt()),
        0,
        Entry.State.PRESENT,
        stamp.digest());
  }

  /** A link keeps its old target in the ledger until its new target is stored whole. */
  private void updateLink(
      String path, OutputScan.OutputLink link, OutputScan scan, Set<String> unstored) {
    String target = OutputPaths.resolveLink(path, link.target());
    boolean dangles =
        scan.lacks(target) && OutputPaths.upFrom(target).noneMatch(scan.links()::containsKey);
    boolean awaited =
        !path.startsWith(target + "/")
            && unstored.stream()
                .filter(file -> OutputPaths.isWithin(file, target))
                .anyMatch(
                    file ->
                        copyOf(file)
                            .filter(copy -> !copy.isDeleted() && !copy.isStump())
                            .isEmpty());
    if (dangles && own(path).flatMap(Entry::target).equals(Optional.of(target))) {
      forget(path);
    } else if (!dangles && !awaited && !isUnchanged(path, link.stamp())) {
      put(entryOf(path, new Entry.Link(link.target()), link.stamp()));
    }
  }

  /**
   * Records that an entry is gone from the disk. A deletion by rank 0 applies to all ranks, because
   * scripts usually let rank 0 clean up for everyone. If any rank deletes a restored file, that
   * applies to all ranks too, because the others hold copies of the same file.
   */
  private void noteGone(Entry entry, OutputScan scan) {
    String path = entry.path();
    String folder = OutputPaths.folderOf(path);
    boolean wentWithItsFolder = !folder.isEmpty() && scan.lacks(folder);
    if (hasPeers && !wentWithItsFolder && (rank == 0 || entry.age() > 0)) {
      note(rank == 0 ? new Removal(path, lastScan, Optional.empty()) : Removal.ofRestored(path));
    }
    foreign.remove(path);
    own(path)
        .ifPresent(
            own -> {
              if (own.file().isPresent()) {
                put(own.in(Entry.State.DELETED));
              } else {
                forget(path);
              }
            });
  }

  private void note(Removal removal) {
    Removal known = removals.get(removal.path());
    if (known == null || (known.at() <= removal.at() && !known.equals(removal))) {
      removals.put(removal.path(), removal);
      changed = true;
    }
  }
}
