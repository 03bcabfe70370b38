package dev.taorun.runner;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.OutputRules;
import dev.taorun.internal.protocol.Removal;
import dev.taorun.internal.protocol.Sighting;
import dev.taorun.internal.protocol.Timeline;
import dev.taorun.internal.results.Moment;
import dev.taorun.internal.results.SharedDisk;
import dev.taorun.model.Location;
import dev.taorun.model.Restore;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A rank whose disk is in memory. Its passes go through the real ledger and the real stored
 * formats.
 */
final class SimulatedRank {
  private final Map<String, Content> disk = new TreeMap<>();
  private final Map<String, Long> folders = new TreeMap<>();
  private final List<Removal> removals = new ArrayList<>();
  private final Map<Integer, Inventory> inventories = new HashMap<>(Map.of(0, Inventory.empty()));
  private final Ledger ledger;
  private Timeline timeline;
  private int lastInventory;

  private record Content(String text, long time, boolean open) {}

  private SimulatedRank(int rank, int ranks) {
    ledger = new Ledger(rank, ranks > 1, new StoreClock(), Inventory.empty(), Inventory.empty());
    OutputRules rules = new OutputRules(ranks, false, Restore.MERGED, false);
    timeline =
        Timeline.begin(new Timeline.Run(rank, 1, 0, rules, List.of(), List.of()), 0, List.of());
  }

  static List<SimulatedRank> job(int ranks) {
    return IntStream.range(0, ranks).mapToObj(rank -> new SimulatedRank(rank, ranks)).toList();
  }

  void open(String path, long time) {
    put(path, new Content("torn", time, true));
  }

  void write(String path, String text, long time) {
    put(path, new Content(text, time, false));
  }

  private void put(String path, Content content) {
    if (disk.put(path, content) == null) {
      folders.put(OutputPaths.folderOf(path), content.time());
    }
  }

  void delete(String path, long time) {
    disk.keySet().removeIf(file -> (file + "/").startsWith(path + "/"));
    folders.put(OutputPaths.folderOf(path), time);
    if (folders.remove(path) != null) {
      removals.add(new Removal(path, time, Optional.empty()));
    }
  }

  void rename(String folder, String to, long time) {
    for (String path : List.copyOf(disk.keySet())) {
      if (OutputPaths.isWithin(path, folder)) {
        put(to + path.substring(folder.length()), disk.remove(path));
      }
    }
    folders.remove(folder);
    removals.add(new Removal(folder, time, Optional.of(to)));
  }

  void pass(long time) {
    pass(time, time);
  }

  void lastPass(long time) {
    pass(time, Timeline.END);
  }

  private void pass(long time, long until) {
    OutputScan scan = new OutputScan();
    List<Sighting.Mark> pending = new ArrayList<>();
    Set<String> unstored = new HashSet<>();
    folders.forEach((path, changedAt) -> scan.folders().put(path, stamp(changedAt)));
    disk.forEach(
        (path, content) -> {
          Stamp stamp = stamp(content.time());
          scan.files().put(path, new OutputScan.OutputFile(Path.of(path), stamp));
          if (content.open()) {
            pending.add(new Sighting.Mark(path, content.time()));
            unstored.add(path);
          } else {
            Entry.File file =
                new Entry.File(1, false, content.text(), 0, Entry.Growth.NONE, Optional.empty());
            ledger.put(ledger.entryOf(path, file, stamp));
          }
        });
    ledger.update(scan, time, removals, unstored);
    if (ledger.hasChanged()) {
      inventories.put(++lastInventory, Inventory.decode(ledger.inventory().encode(), "simulated"));
      ledger.listed();
    }
    timeline =
        timeline.and(Sightings.of(lastInventory, ledger.inventory(), until, pending), 0, false);
  }

  /** Deletes the inventories that no restore can need, as the real sweeper does. */
  void sweep(List<SimulatedRank> job) {
    Moment moment = momentOf(job);
    timeline = timeline.settledAt(moment.fit().time(), moment.judged());
    inventories.keySet().retainAll(timeline.sightings().stream().map(Sighting::inventory).toList());
  }

  int listsKept() {
    return inventories.size();
  }

  /** The text of each file that a restore would give. */
  static Map<String, String> restore(List<SimulatedRank> job) {
    Moment moment = momentOf(job);
    Map<Integer, Inventory> held = new HashMap<>();
    for (SimulatedRank rank : job) {
      int number = rank.timeline.rank();
      held.put(
          number,
          moment.heldBy(
              number, list -> Objects.requireNonNull(rank.inventories.get(list), "swept")));
    }
    Map<String, String> files = new TreeMap<>();
    new SharedDisk(held)
        .seenBy(0, Restore.MERGED)
        .forEach(
            (path, item) -> item.entry().file().ifPresent(file -> files.put(path, file.version())));
    return files;
  }

  private static Moment momentOf(List<SimulatedRank> job) {
    List<Timeline> timelines =
        job.stream()
            .map(
                rank ->
                    Timeline.decode(rank.timeline.encode(), Location.parse("file:///simulated")))
            .toList();
    return Moment.choose(
        timelines, timelines.stream().mapToLong(Timeline::settled).max().orElseThrow());
  }

  private static Stamp stamp(long time) {
    return new Stamp(1, Instant.ofEpochMilli(time), Instant.ofEpochMilli(time), "", false);
  }
}
