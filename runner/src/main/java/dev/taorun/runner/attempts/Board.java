package dev.taorun.runner.attempts;

import dev.taorun.StorageException;
import dev.taorun.internal.transfer.Sources;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.StoredObject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Writes and reads the members' records in the store. A heartbeat is the same record written again,
 * so one listing shows who is alive, and only records with a new version are fetched. Only one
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
  private final Map<Location, Known> known = new HashMap<>();

  private record Known(Optional<String> version, Member member) {}

  public Board(Stores stores, Location folder) {
    this.stores = stores;
    this.folder = folder;
  }

  public void publish(Member member) {
    stores.write(placeOf(member), member.encode());
  }

  /**
   * Reads every record. The reader must have published its own, because the time of that record
   * serves as the current time.
   *
   * @param judgeSilence false just after an outage of the store, during which the others could not
   *     write heartbeats either
   */
  public Roster read(Member reader, boolean judgeSilence) {
    Collection<StoredObject> records = Sources.files(folder, stores.list(folder)).values();
    Instant now =
        records.stream()
            .filter(record -> record.location().equals(placeOf(reader)))
            .findFirst()
            .map(Board::timeOf)
            .orElseThrow(
                () ->
                    StorageException.unreachable(
                        folder + " does not list what was just written to it", null));
    List<Member> members = new ArrayList<>();
    Set<Member> silent = new HashSet<>();
    for (StoredObject record : records) {
      Member member = record.location().equals(placeOf(reader)) ? reader : fetch(record);
      members.add(member);
      if (judgeSilence && timeOf(record).plus(SILENCE).isBefore(now)) {
        silent.add(member);
      }
    }
    return new Roster(members, silent);
  }

  private Member fetch(StoredObject record) {
    Known last = known.get(record.location());
    if (last == null || record.version().isEmpty() || !last.version().equals(record.version())) {
      last = new Known(record.version(), Member.decode(stores.read(record), record.toString()));
      known.put(record.location(), last);
    }
    return last.member();
  }

  private Location placeOf(Member member) {
    return folder.resolve("rank-" + member.rank() + "-" + member.life() + ".json");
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
