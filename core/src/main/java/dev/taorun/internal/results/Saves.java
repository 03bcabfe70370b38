package dev.taorun.internal.results;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.Removal;
import dev.taorun.internal.protocol.Sighting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the saves of several files that are unfinished in a view, by comparing it with an earlier
 * view in which none is. Files on different ranks whose paths differ only in their numbers, such as
 * {@code shard0} and {@code shard1}, count as shards of one checkpoint. This class does no I/O.
 */
final class Saves {
  /** How far apart two ranks' readings of the store's clock may be. */
  static final long CLOCK_SLACK_MILLIS = 250;

  private final List<File> files;
  private final Set<File> filesBefore;
  private final Set<Place> placesBefore;

  /** The files that no other rank has at the same path. */
  private final Set<File> exclusive;

  private final Map<String, List<File>> shardsByShape;

  /**
   * A save that is not whole.
   *
   * @param began when the first of its files was written
   * @param overwrites whether it replaces files of an earlier save
   * @param pending whether one of its files is known not to be stored. Otherwise the save is only
   *     inferred to be unfinished
   */
  record Broken(String folder, long began, boolean overwrites, boolean pending) {}

  private record Place(int rank, String path) {}

  private record File(int rank, String path, long changedAt, boolean pending) {
    String folder() {
      return OutputPaths.folderOf(path);
    }

    /**
     * Returns the folder of the file's save. The file may lie deeper, because each rank may have
     * its own folder within the save's.
     */
    String save() {
      return OutputPaths.saveFolderOf(path).orElseGet(this::folder);
    }

    String shape() {
      return OutputPaths.shapeOf(path);
    }

    boolean isCheckpoint() {
      return OutputPaths.isCheckpoint(path);
    }

    Place place() {
      return new Place(rank, path);
    }
  }

  Saves(View now, View before) {
    files = filesOf(now);
    filesBefore = filesOf(before).stream().filter(file -> !file.pending()).collect(toSet());
    placesBefore = filesBefore.stream().map(File::place).collect(toSet());
    Map<String, Long> holders =
        files.stream().map(File::place).distinct().collect(groupingBy(Place::path, counting()));
    exclusive =
        files.stream().filter(file -> holders.getOrDefault(file.path(), 0L) == 1).collect(toSet());
    shardsByShape = exclusive.stream().collect(groupingBy(File::shape));
    shardsByShape.values().removeIf(shards -> ranksOf(shards.stream()).size() < 2);
  }

  List<Broken> broken() {
    return Stream.of(
            files.stream()
                .filter(file -> file.pending() && (isOneOfSeveral(file) || replacesTheLast(file))),
            shardsByShape.values().stream().flatMap(this::writtenByOnlySomeRanks),
            shardWithoutMarker())
        .flatMap(some -> some)
        .map(File::save)
        .distinct()
        .map(this::saveIn)
        .toList();
  }

  /**
   * Whether the files written before this time are a better state to restore than the earlier view.
   * They are if they include a newer checkpoint, and if each checkpoint that is gone has a
   * successor.
   */
  boolean hasProgressBefore(long time) {
    List<File> newer =
        changed().filter(file -> !file.pending() && file.changedAt() < time).toList();
    Set<String> shapes = newer.stream().map(File::shape).collect(toSet());
    Set<Place> places = files.stream().map(File::place).collect(toSet());
    return newer.stream().anyMatch(file -> file.isCheckpoint() || filesBefore.isEmpty())
        && filesBefore.stream()
            .filter(File::isCheckpoint)
            .allMatch(file -> places.contains(file.place()) || shapes.contains(file.shape()));
  }

  private boolean isOneOfSeveral(File pending) {
    return shardsByShape.containsKey(pending.shape())
        || OutputPaths.saveFolderOf(pending.path()).isPresent()
        || (pending.isCheckpoint()
            && changed()
                .filter(file -> file.isCheckpoint() && file.folder().equals(pending.folder()))
                .filter(file -> !file.path().equals(pending.path()))
                .anyMatch(
                    file ->
                        file.rank() == pending.rank()
                            ? overwrites(file) && overwrites(pending)
                            : exclusive.contains(file) && exclusive.contains(pending)));
  }

  /** Some programs delete their only checkpoint before they write the next. */
  private boolean replacesTheLast(File pending) {
    Predicate<File> alike = file -> !file.pending() && file.shape().equals(pending.shape());
    return pending.isCheckpoint()
        && files.stream().noneMatch(alike)
        && filesBefore.stream().anyMatch(alike);
  }

  /**
   * Returns the newest shard if only some of the ranks that have such shards have written one since
   * the earlier view.
   */
  private Stream<File> writtenByOnlySomeRanks(List<File> shards) {
    List<File> written = shards.stream().filter(this::hasChanged).toList();
    return ranksOf(written.stream()).equals(ranksOf(shards.stream()))
        ? Stream.empty()
        : written.stream().filter(File::isCheckpoint).max(comparingLong(File::changedAt)).stream();
  }

  /** {@code torch.distributed.checkpoint} writes {@code .metadata} once every shard is written. */
  private Stream<File> shardWithoutMarker() {
    return changed()
        .filter(file -> file.path().endsWith(".distcp"))
        .max(comparingLong(File::changedAt))
        .filter(shard -> !isMarked(shard))
        .stream();
  }

  private boolean isMarked(File newestShard) {
    List<File> save =
        files.stream().filter(file -> file.folder().equals(newestShard.folder())).toList();
    List<File> shards = save.stream().filter(file -> file.path().endsWith(".distcp")).toList();
    return save.stream().noneMatch(file -> file.pending() && file.isCheckpoint())
        && save.stream()
            .filter(file -> file.path().endsWith(".metadata"))
            .anyMatch(marker -> shards.stream().noneMatch(shard -> isNewer(shard, marker)));
  }

  private static boolean isNewer(File one, File other) {
    return one.changedAt() - other.changedAt()
        > (one.rank() == other.rank() ? 0 : CLOCK_SLACK_MILLIS);
  }

  private Broken saveIn(String folder) {
    List<File> save = changed().filter(file -> file.save().equals(folder)).toList();
    return new Broken(
        folder,
        save.stream().mapToLong(File::changedAt).min().orElseThrow(),
        save.stream().anyMatch(this::overwrites),
        save.stream().anyMatch(File::pending));
  }

  private Stream<File> changed() {
    return files.stream().filter(this::hasChanged);
  }

  private boolean hasChanged(File file) {
    return !filesBefore.contains(file);
  }

  private boolean overwrites(File file) {
    return placesBefore.contains(file.place());
  }

  private static Set<Integer> ranksOf(Stream<File> files) {
    return files.map(File::rank).collect(toSet());
  }

  private static List<File> filesOf(View view) {
    List<Removal> renames =
        Optional.ofNullable(view.sightings().get(0)).map(Sighting::renames).orElse(List.of());
    List<File> files = new ArrayList<>();
    view.sightings()
        .forEach(
            (rank, seen) -> {
              List<Removal> unseen = rank == 0 ? List.of() : renames;
              seen.recent().forEach(mark -> files.add(fileOf(rank, mark, unseen, false)));
              seen.pending().forEach(mark -> files.add(fileOf(rank, mark, unseen, true)));
            });
    return files;
  }

  /** A rank still has its shard under the old name of a folder that rank 0 has renamed. */
  private static File fileOf(int rank, Sighting.Mark mark, List<Removal> renames, boolean pending) {
    String path = mark.path();
    for (Removal rename : renames) {
      if (OutputPaths.isWithin(path, rename.path())
          && mark.changedAt() < rename.at() + CLOCK_SLACK_MILLIS) {
        path = rename.move(path).orElse(path);
      }
    }
    return new File(rank, path, mark.changedAt(), pending);
  }
}
