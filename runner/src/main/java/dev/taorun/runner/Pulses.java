package dev.taorun.runner;

import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.StoredObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * The empty objects by which the ranks of one attempt show each other when they last worked. Only
 * the store's clock dates them, so the nodes' clocks need not agree.
 */
final class Pulses {
  private static final String WORKED = "worked-";
  private static final String FROZEN = "frozen-";
  private static final String CLOCK = "clock-";

  private final Stores stores;
  private final Location folder;
  private final int rank;
  private final int ranks;
  private boolean frozen;

  /**
   * What the objects show.
   *
   * @param quietFor the time since any rank worked. It is zero until every rank's command has
   *     started, since the others may be waiting for one that fetches its inputs
   */
  record Reading(Duration quietFor, boolean anyIsFrozen) {}

  Pulses(Stores stores, Location folder, int rank, int ranks) {
    this.stores = stores;
    this.folder = folder;
    this.rank = rank;
    this.ranks = ranks;
  }

  void beat() {
    write(WORKED);
  }

  Reading read() {
    write(CLOCK);
    List<StoredObject> objects = stores.list(folder);
    List<Instant> pulses = timesOf(WORKED, objects);
    List<Instant> clocks = timesOf(CLOCK, objects);
    Duration quiet =
        pulses.size() < ranks || clocks.isEmpty()
            ? Duration.ZERO
            : Duration.between(Collections.max(pulses), Collections.max(clocks));
    return new Reading(quiet, !timesOf(FROZEN, objects).isEmpty());
  }

  /** Says that this rank's command is frozen, and returns whether all are. */
  boolean joinFreeze() {
    if (!frozen) {
      write(FROZEN);
      frozen = true;
    }
    return timesOf(FROZEN, stores.list(folder)).size() >= ranks;
  }

  private void write(String kind) {
    stores.write(folder.resolve(kind + rank), new byte[0]);
  }

  private List<Instant> timesOf(String kind, List<StoredObject> objects) {
    return objects.stream()
        .filter(object -> folder.relativize(object.location()).startsWith(kind))
        .flatMap(object -> object.modifiedAt().stream())
        .toList();
  }
}
