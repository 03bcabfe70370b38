package dev.taorun.internal.results;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.reverseOrder;
import static java.util.stream.Collectors.toMap;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.Timeline;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.StoredObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One listing of the timelines and inventories that a job's ranks have stored. */
public final class StoredLists {
  private static final Pattern NAME =
      Pattern.compile("attempt-(\\d{1,9})/rank-(\\d{1,9})(?:\\.json|-(\\d{1,9})\\.jsonl\\.gz)");
  private static final int PARALLEL_READS = 16;
  private static final int TRIES = 4;

  /**
   * Lists grow with the number of files, so a server allows them to be larger than other records.
   */
  private static final int MAX_REMOTE_MEBIBYTES = 64;

  private final Stores stores;
  private final Location folder;
  private final AtomicLong bytesRead = new AtomicLong();
  private final List<Listed> listed = new ArrayList<>();

  /**
   * One stored timeline or inventory.
   *
   * @param inventory the inventory's number; empty for a timeline
   */
  public record Listed(int attempt, int rank, OptionalInt inventory, StoredObject object) {}

  public StoredLists(Stores stores, ResultsLayout layout) {
    this.stores = stores;
    this.folder = layout.lists();
    for (StoredObject object : stores.list(folder)) {
      Matcher name = NAME.matcher(folder.relativize(object.location()));
      if (name.matches()) {
        listed.add(
            new Listed(
                Integer.parseInt(name.group(1)),
                Integer.parseInt(name.group(2)),
                Stream.ofNullable(name.group(3)).mapToInt(Integer::parseInt).findFirst(),
                object));
      }
    }
  }

  /**
   * Lists the folder and calls the reader. A running job replaces and deletes its lists, so if the
   * store refuses a read, this starts again with a new listing.
   */
  public static <T> T read(Stores stores, ResultsLayout layout, Function<StoredLists, T> reader) {
    for (int tries = 1; ; tries++) {
      StoredLists lists = new StoredLists(stores, layout);
      try {
        return reader.apply(lists);
      } catch (StorageException e) {
        if (e.isUnreachable() || tries == TRIES) {
          throw e;
        }
      }
    }
  }

  public Stream<Listed> ofRank(int rank) {
    return listed.stream().filter(list -> list.rank() == rank);
  }

  /** The ranks that have a timeline in this attempt, in order. */
  Stream<Integer> ranksIn(int attempt) {
    return timelines().filter(list -> list.attempt() == attempt).map(Listed::rank).sorted();
  }

  /** The attempts that have a timeline, the newest first. */
  List<Integer> attempts() {
    return timelines().map(Listed::attempt).distinct().sorted(reverseOrder()).toList();
  }

  public List<Timeline> timelinesOf(int attempt) {
    return Parallel.map(
        timelines().filter(list -> list.attempt() == attempt).toList(),
        PARALLEL_READS,
        list -> Timeline.decode(bytesOf(list), list.object().location()));
  }

  /**
   * Reads one inventory. Number 0 may be absent, because a rank that started with nothing does not
   * store it.
   */
  public Inventory inventory(Timeline.Run run, int number) {
    Optional<Listed> found = find(run, number);
    if (found.isEmpty() && number > 0) {
      throw StorageException.refused(
          "List %d of rank %d in attempt %d is missing from .taorun/lists/"
              .formatted(number, run.rank(), run.attempt()),
          null);
    }
    return found.map(this::decode).orElseGet(Inventory::empty);
  }

  /** Returns each rank's newest inventory. They need not belong to the same moment. */
  Map<Integer, Inventory> newestInventories() {
    Map<Integer, Listed> newest =
        listed.stream()
            .filter(list -> list.inventory().isPresent())
            .collect(
                toMap(
                    Listed::rank,
                    list -> list,
                    BinaryOperator.maxBy(
                        comparingInt(Listed::attempt)
                            .thenComparingInt(list -> list.inventory().orElseThrow()))));
    List<Listed> lists = List.copyOf(newest.values());
    Map<Integer, Inventory> inventories = new TreeMap<>();
    Parallel.map(lists, PARALLEL_READS, list -> Map.entry(list.rank(), decode(list)))
        .forEach(read -> inventories.put(read.getKey(), read.getValue()));
    return inventories;
  }

  private Optional<Listed> find(Timeline.Run run, int number) {
    return ofRank(run.rank())
        .filter(list -> list.attempt() == run.attempt())
        .filter(list -> list.inventory().equals(OptionalInt.of(number)))
        .findFirst();
  }

  private Stream<Listed> timelines() {
    return listed.stream().filter(list -> list.inventory().isEmpty());
  }

  private Inventory decode(Listed list) {
    return Inventory.decode(bytesOf(list), list.object().toString(), this::count);
  }

  private byte[] bytesOf(Listed list) {
    count(list.object().size());
    return stores.readUpTo(list.object(), list.object().size());
  }

  private void count(long bytes) {
    stores.requireSmall(folder, bytesRead.addAndGet(bytes), MAX_REMOTE_MEBIBYTES);
  }
}
