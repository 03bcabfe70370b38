package dev.taorun.runner.attempts;

import static java.util.Comparator.naturalOrder;
import static java.util.function.BinaryOperator.maxBy;

import dev.taorun.StorageException;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.StoredObject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Writes and reads the members' states in the store. Each new state is a {@link Notice} under a new
 * name, and a heartbeat is an empty object beside it. So one listing shows who is alive and in what
 * state, whatever the store's versions mean, and a notice never changes under its reader. Only one
 * thread may use a board.
 */
public final class Board {
  /**
   * A member counts as dead after this long without a heartbeat. The time is measured on the
   * store's clock alone, so the nodes' clocks need not agree.
   */
  public static final Duration SILENCE = Duration.ofSeconds(60);

  private final Stores stores;
  private final Location folder;
  private final Map<Location, Member> fetched = new HashMap<>();
  private final Map<String, Location> published = new HashMap<>();
  private final Deque<Location> outdated = new ArrayDeque<>();
  private boolean mayDelete = true;

  /** What members have in common when the protocol cannot tell them apart. */
  private record Standing(int attempt, Phase phase, boolean silent) {}

  public Board(Stores stores, Location folder) {
    this.stores = stores;
    this.folder = folder;
  }

  /** Stores the member's state if that is new, and a heartbeat otherwise. */
  public void publish(Member member) {
    Location place = Notice.placeOf(member, folder);
    Location before = published.get(Notice.idOf(member));
    if (place.equals(before)) {
      stores.write(heartbeatOf(member), new byte[0]);
      deleteOneOutdated();
      return;
    }
    stores.write(place, member.encode());
    published.put(Notice.idOf(member), place);
    if (before != null) {
      outdated.add(before);
    }
  }

  /**
   * Keeps the listing short. A heartbeat comes seconds after the newest notice, so a listing that
   * is under way cannot miss both that one and the one which is deleted.
   */
  private void deleteOneOutdated() {
    if (mayDelete && !outdated.isEmpty()) {
      mayDelete = stores.deleteIfAllowed(outdated.remove());
    }
  }

  /**
   * Reads every member's state. The reader must have published its own, because the time at which
   * it last did serves as the current time.
   *
   * <p>The protocol quotes only rank 0 and the first member of each standing. Only their notices
   * are fetched, so the number of requests does not grow with the number of ranks.
   *
   * @param judgeSilence false just after an outage of the store, during which the others could not
   *     write heartbeats either
   */
  public Roster read(Member reader, boolean judgeSilence) {
    Map<Location, StoredObject> objects = new HashMap<>();
    stores.list(folder).forEach(object -> objects.put(object.location(), object));
    SortedMap<String, Notice> newest = new TreeMap<>();
    objects.values().stream()
        .flatMap(object -> Notice.of(object, folder).stream())
        .forEach(
            notice ->
                newest.merge(Notice.idOf(notice.outline()), notice, maxBy(Notice.OLDEST_FIRST)));
    Notice own = newest.get(Notice.idOf(reader));
    if (own == null) {
      throw StorageException.unreachable(
          folder + " does not list what was just written to it", null);
    }
    Instant now = lastSignOf(own, objects);
    List<Member> members = new ArrayList<>();
    Set<Member> silent = new HashSet<>();
    Set<Standing> seen = new HashSet<>();
    for (Notice notice : newest.values()) {
      Member outline = notice.outline();
      boolean isSilent = judgeSilence && lastSignOf(notice, objects).plus(SILENCE).isBefore(now);
      boolean isQuoted =
          seen.add(new Standing(outline.attempt(), outline.phase(), isSilent))
              || outline.rankInAttempt() == 0;
      Member member = notice.equals(own) ? reader : isQuoted ? fetch(notice.object()) : outline;
      members.add(member);
      if (isSilent) {
        silent.add(member);
      }
    }
    return new Roster(members, silent);
  }

  private Member fetch(StoredObject notice) {
    return fetched.computeIfAbsent(
        notice.location(), unused -> Member.decode(stores.read(notice), notice.toString()));
  }

  private Instant lastSignOf(Notice notice, Map<Location, StoredObject> objects) {
    return Stream.of(
            notice.object(), objects.getOrDefault(heartbeatOf(notice.outline()), notice.object()))
        .map(Board::timeOf)
        .max(naturalOrder())
        .orElseThrow();
  }

  private Location heartbeatOf(Member member) {
    return folder.resolve(Notice.idOf(member) + ".alive");
  }

  private static Instant timeOf(StoredObject record) {
    return record
        .modifiedAt()
        .orElseThrow(
            () ->
                StorageException.refused(
                    "Retries need a store that tells when " + record + " was written", null));
  }
}
