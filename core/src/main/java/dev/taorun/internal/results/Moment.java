package dev.taorun.internal.results;

import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.Sighting;
import dev.taorun.internal.protocol.Timeline;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;

/**
 * The moment that a restore goes back to. It is the newest time for which every rank has stored
 * what it held, and at which no save of several files was unfinished. This class does no I/O. See
 * docs/checkpoints.md.
 *
 * @param fit the ranks' outputs at that moment
 * @param judged the newest time that all ranks have reached
 * @param cut present if whole checkpoints were stored after {@code fit} and before an unfinished
 *     save. They are restored too
 */
public record Moment(View fit, long judged, Optional<Cut> cut) {
  /**
   * If a save looks unfinished for this long, that is taken to be the job's normal way of writing.
   * Waiting any longer for its end would lose all later work.
   */
  private static final Duration LONGEST_SAVE = Duration.ofMinutes(15);

  private static final int VIEWS_OF_A_HABIT = 3;

  /**
   * A later view, from which a restore leaves out these folders and everything written at or after
   * {@code time}.
   */
  public record Cut(View view, long time, Set<String> folders) {}

  /**
   * Chooses the moment from the ranks' timelines.
   *
   * @param ranks the timelines of one attempt
   * @param settled the latest {@link Timeline#settled} of that attempt
   */
  public static Moment choose(Collection<Timeline> ranks, long settled) {
    long judged =
        ranks.stream().mapToLong(rank -> rank.newest().until()).min().orElse(Timeline.START);
    if (ranks.stream().allMatch(Timeline::succeeded)) {
      return new Moment(View.of(ranks, judged), judged, Optional.empty());
    }
    long startedAt = ranks.stream().mapToLong(rank -> rank.run().startedAt()).max().orElseThrow();
    View fit = View.of(ranks, settled);
    Optional<Cut> cut = Optional.empty();
    int unfit = 0;
    for (View view : viewsBetween(ranks, settled, judged)) {
      Saves saves = new Saves(view, fit);
      List<Saves.Broken> broken = saves.broken();
      long time = view.time() == Timeline.END ? view.lastChange() : view.time();
      // Several views in a row that each have an unfinished save count as one long save.
      long began = unfit < VIEWS_OF_A_HABIT ? view.lastChange() : Math.max(fit.time(), startedAt);
      boolean habit =
          time - began > LONGEST_SAVE.toMillis()
              && broken.stream().noneMatch(save -> save.overwrites() && save.pending());
      if (broken.isEmpty() || habit) {
        fit = view;
        cut = Optional.empty();
        unfit = 0;
      } else {
        cut = cutBefore(broken, view, saves);
        unfit++;
      }
    }
    return new Moment(fit, judged, cut);
  }

  private static List<View> viewsBetween(Collection<Timeline> ranks, long after, long last) {
    return ranks.stream()
        .flatMap(rank -> rank.sightings().stream())
        .map(Sighting::until)
        .filter(time -> time > after && time <= last)
        .distinct()
        .sorted()
        .map(time -> View.of(ranks, time))
        .filter(View::isKnown)
        .toList();
  }

  /**
   * Returns a cut just before the unfinished saves, if that gains anything. There is none if a save
   * overwrites files, because the state just before it was never stored.
   */
  private static Optional<Cut> cutBefore(List<Saves.Broken> broken, View view, Saves saves) {
    long began = broken.stream().mapToLong(Saves.Broken::began).min().orElseThrow();
    return broken.stream().noneMatch(Saves.Broken::overwrites) && saves.hasProgressBefore(began)
        ? Optional.of(
            new Cut(view, began, broken.stream().map(Saves.Broken::folder).collect(toSet())))
        : Optional.empty();
  }

  /**
   * Returns what a rank held at this moment. The function gives the rank's inventories by their
   * numbers.
   */
  public Inventory heldBy(int rank, IntFunction<Inventory> inventories) {
    Inventory earlier = inventories.apply(fit.inventoryOf(rank));
    if (cut.isEmpty()) {
      return earlier;
    }
    Inventory later = inventories.apply(cut.get().view().inventoryOf(rank));
    SortedMap<String, Entry> entries = new TreeMap<>();
    later
        .entries()
        .forEach(
            (path, entry) -> {
              boolean before =
                  (entry.changedAt() < cut.get().time() || entry.isGrowing())
                      && !(entry.isFolder()
                          && OutputPaths.upFrom(path).anyMatch(cut.get().folders()::contains));
              Entry chosen = before || entry.isDeleted() ? entry : earlier.entries().get(path);
              if (chosen != null) {
                entries.put(path, chosen);
              }
            });
    return new Inventory(entries, later.removals());
  }
}
