package dev.taorun.runner;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.partitioningBy;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.Removal;
import dev.taorun.internal.protocol.Sighting;
import dev.taorun.internal.protocol.Timeline;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Summarizes an inventory as a {@link Sighting}, from which a restore chooses its moment. It does
 * no I/O.
 */
final class Sightings {
  /**
   * This covers several saves of a node with 8 GPUs, and is small enough to store in every pass.
   */
  private static final int MAX_MARKS = 200;

  private Sightings() {}

  static Sighting of(int number, Inventory inventory, long until, List<Sighting.Mark> pending) {
    long lastChange =
        Stream.of(
                atRest(inventory).map(Entry::changedAt),
                inventory.removals().stream().map(Removal::at),
                pending.stream().map(Sighting.Mark::changedAt))
            .flatMap(times -> times)
            .max(Long::compare)
            .orElse(Timeline.START);
    List<Removal> renames =
        inventory.removals().stream()
            .filter(removal -> removal.movedTo().isPresent())
            .sorted(comparing(Removal::at))
            .toList();
    return new Sighting(
        number,
        Math.min(lastChange, until),
        until,
        recentIn(inventory),
        newest(pending.stream()),
        renames.subList(Math.max(0, renames.size() - MAX_MARKS), renames.size()));
  }

  static List<Sighting.Mark> recentIn(Inventory inventory) {
    return newest(
        atRest(inventory)
            .filter(entry -> entry.file().isPresent())
            .map(entry -> new Sighting.Mark(entry.path(), entry.changedAt())));
  }

  private static Stream<Entry> atRest(Inventory inventory) {
    return inventory.entries().values().stream()
        .filter(entry -> entry.state() == Entry.State.PRESENT && !entry.isGrowing());
  }

  private static List<Sighting.Mark> newest(Stream<Sighting.Mark> marks) {
    Map<Boolean, List<Sighting.Mark>> byKind =
        marks.collect(partitioningBy(mark -> OutputPaths.isCheckpoint(mark.path())));
    return Stream.of(true, false)
        .flatMap(
            checkpoints ->
                byKind.getOrDefault(checkpoints, List.of()).stream()
                    .sorted(
                        comparing(Sighting.Mark::changedAt)
                            .thenComparing(Sighting.Mark::path)
                            .reversed()))
        .limit(MAX_MARKS)
        .toList();
  }
}
