package dev.taorun.internal.results;

import static java.util.Objects.requireNonNull;

import dev.taorun.internal.protocol.Sighting;
import dev.taorun.internal.protocol.Timeline;
import java.util.Collection;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The outputs of some ranks at one time.
 *
 * @param sightings by rank
 */
public record View(long time, SortedMap<Integer, Sighting> sightings) {
  static View of(Collection<Timeline> ranks, long time) {
    SortedMap<Integer, Sighting> sightings = new TreeMap<>();
    ranks.forEach(timeline -> sightings.put(timeline.rank(), timeline.at(time)));
    return new View(time, sightings);
  }

  int inventoryOf(int rank) {
    return requireNonNull(sightings.get(rank)).inventory();
  }

  /** False if some rank took no look at that time, and has changed its outputs since. */
  boolean isKnown() {
    return lastChange() <= time;
  }

  long lastChange() {
    return sightings.values().stream().mapToLong(Sighting::from).max().orElse(Timeline.START);
  }
}
