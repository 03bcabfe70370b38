package dev.taorun.internal.results;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.StoredOutput;
import dev.taorun.internal.protocol.Timeline;
import dev.taorun.model.Location;
import dev.taorun.model.Restore;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.StoredObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The files that a restore gives to one rank from one job's results folder.
 *
 * @param tree the files, links and folders to restore, by their paths
 * @param missing the paths of listed files whose objects somebody has deleted from the store
 * @param ownRest the files that the rank has listed but does not get back, marked {@code KEPT} or
 *     {@code DELETED}
 * @param resumedFrom the earlier jobs that need not be read, because this job's lists cover their
 *     outputs
 */
public record Recovery(
    SortedMap<String, Placed> tree,
    List<String> missing,
    Map<String, Entry> ownRest,
    List<Location> resumedFrom) {
  private static final int PARALLEL_READS = 16;

  /** The suffix of a file that was stored beside its whole copy, since it may be torn. */
  public static final String PARTIAL_SUFFIX = ".partial";

  /**
   * Computes the recovery from the job's lists. A job without lists gives rank 0's files as they
   * are in the store.
   *
   * @param maxFiles the most entries to accept, which limits the memory that is needed
   */
  public static Recovery of(StoredJob job, int viewer, Restore restore, long maxFiles) {
    return StoredLists.read(
        job.stores(),
        job.layout(),
        lists ->
            lists.attempts().isEmpty()
                ? unlisted(job)
                : new Reader(job, lists, viewer, restore).read(maxFiles));
  }

  private static Recovery unlisted(StoredJob job) {
    SortedMap<String, Placed> tree = new TreeMap<>();
    job.files().forEach((path, object) -> tree.put(path, Placed.unlisted(path, object)));
    tree.keySet().removeIf(path -> path.endsWith(PARTIAL_SUFFIX));
    job.links().forEach((path, target) -> tree.put(path, Placed.link(path, target)));
    tree.keySet().removeIf(ResultsLayout::isOfLaterRank);
    return new Recovery(tree, List.of(), new TreeMap<>(), List.of());
  }

  /** A rank's timeline, and the moment of it that is restored. */
  private record Source(Timeline timeline, Moment moment) {
    Timeline.Run run() {
      return timeline.run();
    }
  }

  private record Reader(StoredJob job, StoredLists lists, int viewer, Restore restore) {
    Recovery read(long maxFiles) {
      Map<Integer, Source> sources = sources();
      // The earlier jobs are covered only if every rank has lists here. An independent rank that
      // never started still has its files in the earlier job.
      List<Location> accountedFor =
          sources.values().stream()
              .map(Source::run)
              .filter(run -> sources.size() >= run.rules().ranks())
              .findFirst()
              .map(Timeline.Run::resumedFrom)
              .orElse(List.of());
      sources
          .keySet()
          .removeIf(rank -> rank != viewer && !SharedDisk.isGiven(rank, viewer, restore));
      requireFewEnough(sources, maxFiles);
      Map<Integer, Inventory> inventories = new TreeMap<>();
      Parallel.map(List.copyOf(sources.values()), PARALLEL_READS, this::heldBy)
          .forEach(held -> inventories.put(held.getKey(), held.getValue()));
      SharedDisk disk = new SharedDisk(inventories);

      Map<Location, StoredObject> objects = new HashMap<>();
      Parallel.map(List.copyOf(sources.values()), PARALLEL_READS, this::objectsOf)
          .forEach(some -> some.forEach(object -> objects.put(object.location(), object)));
      SortedMap<String, Placed> tree = new TreeMap<>();
      List<String> missing = new ArrayList<>();
      for (Placed placed :
          Parallel.map(
              List.copyOf(disk.seenBy(viewer, restore).values()),
              PARALLEL_READS,
              item -> place(item, sources, objects))) {
        if (placed.entry().file().isPresent() && placed.object().isEmpty()) {
          missing.add(placed.path());
        } else {
          tree.put(placed.path(), placed);
        }
      }
      return new Recovery(
          tree,
          missing,
          Optional.ofNullable(sources.get(viewer))
              .map(own -> restOf(own, disk, inventories, tree))
              .orElseGet(TreeMap::new),
          accountedFor);
    }

    /**
     * Chooses the timelines to restore from. They are those of the newest attempt in which every
     * rank has listed what it started with. If the attempt started empty, a rank without lists had
     * nothing to lose, and is left out. Independent ranks each use their own newest attempt.
     */
    private Map<Integer, Source> sources() {
      Map<Integer, Source> sources = new TreeMap<>();
      for (int attempt : lists.attempts()) {
        List<Timeline> ranks = lists.timelinesOf(attempt);
        Timeline.Run any = ranks.get(0).run();
        if (any.rules().independent()) {
          ranks.forEach(rank -> sources.putIfAbsent(rank.rank(), alone(rank, rank.settled())));
        } else if (ranks.size() >= any.rules().ranks() || any.startedEmpty()) {
          long settled = ranks.stream().mapToLong(Timeline::settled).max().orElseThrow();
          Moment together = Moment.choose(ranks, settled);
          return ranks.stream()
              .collect(
                  toMap(
                      Timeline::rank,
                      rank ->
                          restore == Restore.RANK0
                              ? alone(rank, settled)
                              : new Source(rank, together)));
        }
      }
      return sources;
    }

    private static Source alone(Timeline rank, long settled) {
      return new Source(rank, Moment.choose(List.of(rank), settled));
    }

    private void requireFewEnough(Map<Integer, Source> sources, long maxFiles) {
      long files = sources.values().stream().mapToLong(one -> one.timeline().entries()).sum();
      if (files > maxFiles) {
        throw StorageException.refused(
            "%s has %d files and folders to restore, and a runner takes %d at most. %s"
                .formatted(
                    job.layout().folder(),
                    files,
                    maxFiles,
                    restore == Restore.MERGED && sources.size() > 1
                        ? "Resume it with --set restore=own"
                        : "Give its checkpoint to a new job as an input"),
            null);
      }
    }

    private Map.Entry<Integer, Inventory> heldBy(Source source) {
      int rank = source.run().rank();
      return Map.entry(
          rank, source.moment().heldBy(rank, number -> lists.inventory(source.run(), number)));
    }

    private List<StoredObject> objectsOf(Source source) {
      int rank = source.run().rank();
      List<StoredObject> objects = new ArrayList<>(job.stores().list(job.layout().held(rank)));
      for (StoredOutput output : source.run().outputs()) {
        Location top = job.layout().destination(output, rank);
        objects.addAll(job.stores().list(top));
        job.stat(top).ifPresent(objects::add);
      }
      return objects;
    }

    /**
     * Finds the object with a file's content. A held copy is preferred, because it exists when the
     * object under the file's own key may have been replaced.
     */
    private Placed place(
        SharedDisk.Item item, Map<Integer, Source> sources, Map<Location, StoredObject> objects) {
      ResultsLayout layout = job.layout();
      Optional<StoredObject> object =
          item.entry()
              .file()
              .flatMap(
                  file ->
                      Optional.ofNullable(
                              objects.get(layout.held(item.rank()).resolve(file.version())))
                          .filter(held -> held.size() >= file.size())
                          .or(() -> file.origin().flatMap(job::stat))
                          .or(
                              () ->
                                  Optional.ofNullable(sources.get(item.rank()))
                                      .flatMap(
                                          source ->
                                              layout.destination(
                                                  source.run().outputs(),
                                                  item.rank(),
                                                  item.entry().path()))
                                      .map(objects::get)));
      return new Placed(item.path(), item.rank(), item.entry(), object);
    }

    /**
     * Returns the viewer's files that it does not get back. A file that was stored only after the
     * moment counts as deleted, like one that was deleted before it.
     */
    private SortedMap<String, Entry> restOf(
        Source own, SharedDisk disk, Map<Integer, Inventory> held, Map<String, Placed> tree) {
      int number = own.timeline().newest().inventory();
      Inventory newest =
          number == own.moment().fit().inventoryOf(viewer) && own.moment().cut().isEmpty()
              ? requireNonNull(held.get(viewer))
              : lists.inventory(own.run(), number);
      SortedMap<String, Entry> rest = new TreeMap<>();
      Stream.concat(
              newest.entries().values().stream().map(entry -> entry.in(Entry.State.DELETED)),
              disk.itemsOf(viewer)
                  .filter(
                      item -> item.path().equals(item.entry().path()) && !item.entry().isStump())
                  .map(item -> item.entry().restored(item.path(), 0).in(Entry.State.KEPT)))
          .filter(entry -> entry.file().isPresent())
          .filter(
              entry ->
                  Optional.ofNullable(tree.get(entry.path()))
                      .filter(given -> given.rank() == viewer)
                      .isEmpty())
          .forEach(entry -> rest.put(entry.path(), entry));
      return rest;
    }
  }
}
