package dev.taorun.internal.results;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.protocol.ExitRecord;
import dev.taorun.internal.protocol.JobManifest;
import dev.taorun.internal.protocol.LinkList;
import dev.taorun.internal.protocol.LostAttemptRecord;
import dev.taorun.internal.protocol.MemberList;
import dev.taorun.internal.protocol.MetricsHistory;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.StoredOutput;
import dev.taorun.internal.protocol.TrainingState;
import dev.taorun.internal.protocol.WorkdirArchive;
import dev.taorun.internal.text.Records;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.internal.transfer.Sources;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.EpochMetrics;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.Location;
import dev.taorun.model.LostAttempt;
import dev.taorun.model.Reason;
import dev.taorun.model.Result;
import dev.taorun.model.Value;
import dev.taorun.spi.Content;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.StoredObject;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;

/**
 * Reads and writes one job's folder under the results root. The folder still describes the job
 * after the platform has forgotten it.
 */
public record StoredJob(Stores stores, ResultsLayout layout) {
  private static final int PARALLEL_READS = 16;

  public StoredJob(Stores stores, Location folder) {
    this(stores, new ResultsLayout(folder));
  }

  /**
   * Returns the job's state according to its exit records. The result is empty if the folder holds
   * no job.
   */
  public Optional<Observation> observe() {
    return manifest()
        .map(
            manifest -> {
              StoredJob newest = inNewestAttempt();
              int nodes = newest.members().map(List::size).orElse(manifest.numNodes());
              Observation.Builder job =
                  Observation.builder(manifest.id(), nodes, manifest.createdAt())
                      .labels(manifest.labels())
                      .resultsDir(layout.folder());
              List<ExitRecord> exits = readAll(newest.layout.exitRecords(), ExitRecord::decode);
              exits.forEach(exit -> job.rank(rankOf(manifest.id(), exit)));
              // A cancel that came after the last rank had finished has stopped nothing.
              boolean complete = exits.stream().filter(ExitRecord::succeeded).count() == nodes;
              stat(layout.cancelMark())
                  .filter(unused -> !complete)
                  .ifPresent(
                      mark ->
                          mark.modifiedAt()
                              .map(time -> time.truncatedTo(ChronoUnit.SECONDS))
                              .ifPresent(job.verdict(JobState.CANCELED)::finishedAt));
              return job.build();
            });
  }

  /** Whether a rank has stored anything of its first attempt, or a cancel has left its mark. */
  public boolean hasRunOrWasCanceled() {
    return !stores.list(layout.inAttempt(1).ofAttempt()).isEmpty()
        || stat(layout.cancelMark()).isPresent();
  }

  /** Returns the lost attempts, the oldest first. */
  public List<LostAttempt> lostAttempts() {
    return readAll(layout.lostAttempts(), LostAttemptRecord::decode).stream()
        .sorted(comparing(LostAttempt::attempt))
        .toList();
  }

  /** Why this attempt trained from the start again, if it did. */
  public Optional<String> setback() {
    return read(layout.setback(), LostAttemptRecord::decode).map(LostAttempt::message);
  }

  /**
   * Returns the ranks that started in the newest attempt but never finished their last upload. A
   * job without outputs has none. The answer is meaningful only after all ranks have stopped.
   */
  public List<Integer> unfinishedRanks() {
    if (manifest().filter(job -> !job.outputs().isEmpty()).isEmpty()) {
      return List.of();
    }
    ResultsLayout newest = inNewestAttempt().layout;
    Set<Integer> finished =
        readAll(newest.exitRecords(), ExitRecord::decode).stream()
            .map(ExitRecord::rank)
            .collect(toSet());
    return new StoredLists(stores, layout)
        .ranksIn(newest.attempt())
        .filter(rank -> !finished.contains(rank))
        .toList();
  }

  public void record(LostAttempt lost) {
    stores.write(layout.lostAttempt(lost.attempt()), LostAttemptRecord.encode(lost));
  }

  /**
   * The platform's indexes of this attempt's ranks, if the job is elastic and the attempt has
   * started.
   */
  public Optional<List<Integer>> members() {
    return read(layout.memberList(), MemberList::decode).map(MemberList::indexes);
  }

  public StoredJob inNewestAttempt() {
    return inAttempt(attemptAfter(lostAttempts()));
  }

  public StoredJob inAttempt(int number) {
    return new StoredJob(stores, layout.inAttempt(number));
  }

  public static int attemptAfter(List<LostAttempt> lost) {
    return lost.stream().mapToInt(LostAttempt::attempt).max().orElse(0) + 1;
  }

  /**
   * Whether the rank has started its command in this attempt. This is always false for a job
   * without outputs, because it stores no timeline.
   */
  public boolean hasBegun(int rank) {
    return stat(layout.timeline(rank)).isPresent();
  }

  /** Whether the rank ended, in this attempt, because it was told to stop. */
  public boolean wasStopped(int rank) {
    return read(layout.exitRecord(rank), ExitRecord::decode)
        .filter(ExitRecord::stopped)
        .isPresent();
  }

  /** Returns the job as it was submitted, without its secrets. */
  public Optional<Value> spec() {
    return manifest().map(JobManifest::spec);
  }

  /** The digest that names the archive of the job's workdir, if one was stored. */
  public Optional<String> workdirArchive() {
    return read(
            layout.record(WorkdirArchive.RECORD),
            (json, source) ->
                Records.decode(
                    json,
                    source.toString(),
                    WorkdirArchive.FORMAT_VERSION,
                    WorkdirArchive.Description::decode))
        .flatMap(WorkdirArchive.Description::archive);
  }

  /** One of the archives that the jobs of this results root share. */
  public Optional<Content> blob(String sha256) {
    Location blob = ResultsLayout.blob(layout.root(), sha256);
    return stat(blob).map(object -> Content.of(stores.of(blob), object));
  }

  /** The places outside the job's folder to which it stored outputs. */
  public List<Location> outputsElsewhere() {
    return manifest().map(JobManifest::outputs).orElse(List.of()).stream()
        .flatMap(output -> output.uri().stream())
        .toList();
  }

  /** Stores a record that the job was canceled, and returns that record's location. */
  public Location markCanceled() {
    stores.write(layout.cancelMark(), ResultsLayout.cancelRecord(Instant.now()));
    return layout.cancelMark();
  }

  public List<EpochMetrics> metrics() {
    return read(layout.metrics(), MetricsHistory::decode)
        .map(MetricsHistory::epochs)
        .orElse(List.of());
  }

  /**
   * Returns the content of a result, or of a link's target, by its path in a download. Only files
   * in the job's own listing can be read.
   */
  public Optional<Content> content(String path) {
    String target =
        Optional.ofNullable(links().get(path))
            .filter(found -> SafeFolder.staysInside(path, found))
            .map(found -> OutputPaths.resolveLink(path, found))
            .orElse(path);
    return Optional.ofNullable(files().get(target))
        .map(object -> Content.of(stores.of(object.location()), object));
  }

  public TrainingState trainingState() {
    return read(layout.progress(), TrainingState::decode).orElse(TrainingState.UNKNOWN);
  }

  public List<Result> results() {
    return ResultTree.byRank(this).results();
  }

  /** The output files, by their paths in a download. */
  public SortedMap<String, StoredObject> files() {
    SortedMap<String, StoredObject> files =
        Sources.files(layout.folder(), stores.list(layout.folder()));
    files.keySet().removeIf(ResultsLayout::isOurs);
    for (StoredOutput output : manifest().map(JobManifest::outputs).orElse(List.of())) {
      output
          .uri()
          .ifPresent(
              uri -> {
                stat(uri)
                    .filter(file -> file.size() > 0 || stores.list(uri).isEmpty())
                    .ifPresent(file -> files.put(output.name(), file));
                Sources.files(uri, stores.list(uri))
                    .forEach((name, file) -> files.put(output.name() + "/" + name, file));
              });
    }
    return files;
  }

  /** The links' targets, by their paths in a download. */
  public Map<String, String> links() {
    Map<String, String> links = new TreeMap<>();
    readAll(layout.links(), LinkList::decode).forEach(list -> links.putAll(list.targets()));
    return links;
  }

  private Optional<JobManifest> manifest() {
    return read(layout.manifest(), JobManifest::decode);
  }

  Optional<StoredObject> stat(Location location) {
    return location.isFolder() ? Optional.empty() : stores.of(location).stat(location);
  }

  private <T> Optional<T> read(Location record, BiFunction<byte[], Location, T> decoder) {
    return stat(record)
        .map(object -> decoder.apply(stores.readNewest(object, stores::read), object.location()));
  }

  private <T> List<T> readAll(Location folder, BiFunction<byte[], Location, T> decoder) {
    List<StoredObject> records = List.copyOf(Sources.files(folder, stores.list(folder)).values());
    stores.requireSmall(folder, records.stream().mapToLong(StoredObject::size).sum());
    return Parallel.map(
        records,
        PARALLEL_READS,
        object -> decoder.apply(stores.readNewest(object, stores::read), object.location()));
  }

  private static RankObservation rankOf(JobId id, ExitRecord exit) {
    RankObservation.Builder rank =
        RankObservation.builder(exit.rank(), id + "-" + exit.rank())
            .startedAt(exit.startedAt())
            .finishedAt(exit.finishedAt())
            .stopRequested(exit.stopped());
    exit.exitCode()
        .ifPresentOrElse(
            rank::exitCode,
            () ->
                rank.failure(
                    new Reason(
                        ExitRecord.KILLED,
                        "its container ended without a word, as when memory runs out")));
    if (!exit.report().isEmpty()) {
      rank.report(exit.report());
    }
    return rank.build();
  }
}
