package dev.taorun.runner;

import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.LinkList;
import dev.taorun.internal.protocol.OutputRules;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.Sighting;
import dev.taorun.internal.protocol.Timeline;
import dev.taorun.internal.results.Moment;
import dev.taorun.internal.results.StoredLists;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.model.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Stores a rank's lists, which are its inventories and its timeline. It then has the {@link
 * Sweeper} delete what no restore can need.
 */
final class ListUploader {
  /**
   * A rank reads every timeline before it sweeps. So the ranks take turns, and about this many of
   * them sweep in one pass, however large the job is.
   */
  private static final int SWEEPERS_PER_PASS = 4;

  private final RankContext context;
  private final ResultsLayout layout;
  private final OutputRules rules;
  private final boolean restarted;
  private final Runnable requireRight;
  private Timeline timeline;
  private int lastInventory;
  private boolean timelineIsStored = true;
  private Map<String, String> storedLinks = Map.of();
  private boolean linksMayBeStale;
  private int passes;

  /**
   * Makes an uploader for one rank in one attempt.
   *
   * @param restarted whether an earlier runner of this attempt may have stored lists
   */
  ListUploader(
      RankContext context,
      ResultsLayout layout,
      Timeline.Run run,
      boolean restarted,
      Runnable requireRight) {
    this.context = context;
    this.layout = layout;
    this.rules = run.rules();
    this.restarted = restarted;
    this.requireRight = requireRight;
    this.timeline = Timeline.begin(run, 0, List.of());
    this.linksMayBeStale = restarted || run.attempt() > 1;
  }

  /**
   * Stores the lists that the attempt starts with, or reads them back after a restart of the
   * runner. Returns what the rank has stored so far.
   */
  Inventory begin(Inventory restored) {
    Optional<Inventory> recalled =
        restarted ? StoredLists.read(context.stores(), layout, this::recall) : Optional.empty();
    if (recalled.isPresent()) {
      return recalled.get();
    }
    timeline =
        Timeline.begin(timeline.run(), restored.entries().size(), Sightings.recentIn(restored));
    if (!restored.isEmpty()) {
      write(layout.inventory(context.rank(), 0), restored.encode());
    }
    write(layout.timeline(context.rank()), timeline.encode());
    return restored;
  }

  private Optional<Inventory> recall(StoredLists lists) {
    return lists.timelinesOf(layout.attempt()).stream()
        .filter(found -> found.rank() == context.rank())
        .findFirst()
        .map(
            found -> {
              timeline = found;
              lastInventory = found.newest().inventory();
              return lists.inventory(found.run(), lastInventory);
            });
  }

  /** Whether a restore would go back to before the newest list. */
  boolean isUnsettled() {
    return timeline.sightings().size() > 1;
  }

  /**
   * Records in the store that the rank held the ledger's entries at this time, except for the
   * pending files.
   */
  void publish(
      Ledger ledger, long time, List<Sighting.Mark> pending, boolean succeeded, Retry retry) {
    Inventory inventory = ledger.inventory();
    if (ledger.hasChanged()) {
      byte[] encoded = inventory.encode();
      retry.run(() -> write(layout.inventory(context.rank(), lastInventory + 1), encoded));
      lastInventory++;
      ledger.listed();
    }
    int sightings = timeline.sightings().size();
    timeline =
        timeline.and(
            Sightings.of(lastInventory, inventory, time, pending),
            inventory.entries().size(),
            succeeded);
    // With peers, the timeline is stored even if nothing has changed. A timeline that stops looks
    // like a dead node, and no later moment could be restored.
    timelineIsStored &=
        !rules.together() && !timeline.hasEnded() && timeline.sightings().size() == sightings;
    if (!rules.together()) {
      settle(List.of(timeline));
      timelineIsStored &= timeline.sightings().size() == sightings;
    }
    if (!timelineIsStored) {
      retry.run(() -> write(layout.timeline(context.rank()), timeline.encode()));
      timelineIsStored = true;
      publishLinks(inventory, retry);
      if (isWorthSweeping()) {
        sweep(ledger);
      }
    }
  }

  /**
   * Stores the links in a record of their own, which is the only place where clients of release
   * 0.1.0 look for them.
   */
  private void publishLinks(Inventory inventory, Retry retry) {
    Map<String, String> links = new HashMap<>();
    for (Entry entry : inventory.entries().values()) {
      if (entry.body() instanceof Entry.Link link) {
        links.put(ResultsLayout.pathOf(entry.path(), context.rank()), link.target());
      }
    }
    if (!links.equals(storedLinks) || linksMayBeStale) {
      retry.run(() -> write(layout.links(context.rank()), new LinkList(links).encode()));
      storedLinks = links;
      linksMayBeStale = false;
    }
  }

  private boolean isWorthSweeping() {
    boolean hasPast = lastInventory > 1 || !timeline.run().startedEmpty();
    if (!rules.together()) {
      return hasPast;
    }
    int passesPerTurn = Math.max(1, rules.ranks() / SWEEPERS_PER_PASS);
    return timeline.hasEnded()
        || (isUnsettled() && (++passes + context.rank()) % passesPerTurn == 0);
  }

  private void settle(List<Timeline> ranks) {
    long settled = ranks.stream().mapToLong(Timeline::settled).max().orElseThrow();
    Moment moment = Moment.choose(ranks, settled);
    timeline = timeline.settledAt(moment.fit().time(), moment.judged());
  }

  /**
   * Deletes what no restore needs. If that fails, nothing is lost, and a later pass tries again.
   */
  private void sweep(Ledger ledger) {
    try {
      StoredLists.read(context.stores(), layout, lists -> sweep(lists, ledger))
          .forEach(ledger::forget);
    } catch (TaorunException e) {
      System.err.println(Failures.describe(e));
    }
  }

  /** Returns the paths of this rank's deleted files that are now gone from the store too. */
  private List<String> sweep(StoredLists lists, Ledger ledger) {
    List<Timeline> ranks =
        rules.together() ? lists.timelinesOf(layout.attempt()) : List.of(timeline);
    if (rules.together()) {
      if (ranks.size() < rules.ranks()) {
        return List.of();
      }
      Timeline before = timeline;
      settle(ranks);
      // The new timeline is stored first, so that no restore looks for what is about to be deleted.
      if (!timeline.equals(before)) {
        try {
          write(layout.timeline(context.rank()), timeline.encode());
        } catch (TaorunException e) {
          timeline = before;
          throw e;
        }
      }
    }
    requireRight.run();
    Sweeper sweeper = new Sweeper(context.stores(), layout, lists, ranks, timeline.settled());
    // The last rank to end also sweeps for the others. When they ended, they could not yet know
    // which moment a restore would use.
    if (ranks.stream().allMatch(Timeline::hasEnded)) {
      ranks.stream().filter(rank -> rank.rank() != context.rank()).forEach(sweeper::sweep);
    }
    return sweeper.sweep(timeline).stream()
        .filter(path -> ledger.own(path).filter(Entry::isDeleted).isPresent())
        .toList();
  }

  private void write(Location location, byte[] content) {
    requireRight.run();
    context.stores().write(location, content);
  }
}
