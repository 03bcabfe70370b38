package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.model.JobId;
import dev.taorun.model.Location;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The layout of one job's folder under the results root, which every later release must read. See
 * docs/data.md.
 */
public record ResultsLayout(Location folder, int attempt) {
  /** The version of the layout, and of every record in it. */
  static final int FORMAT_VERSION = 1;

  /** A log is stored in pieces of this size, so that a growing one is not sent again and again. */
  public static final int LOG_SEGMENT_BYTES = 8 << 20;

  public static final String MANIFEST = "job.json";

  private static final String OURS = ".taorun";
  private static final Pattern RANK_FOLDER = Pattern.compile("rank-\\d+");

  public ResultsLayout(Location folder) {
    this(folder, 1);
  }

  public ResultsLayout inAttempt(int number) {
    return new ResultsLayout(folder, number);
  }

  public static ResultsLayout of(Location root, JobId id) {
    return new ResultsLayout(root.resolve(id.value()));
  }

  /** The results root, which holds the job's folder. */
  public Location root() {
    return new Location(
        folder.scheme(), folder.authority(), folder.path().replaceFirst("[^/]+/*$", ""));
  }

  /** Where content that jobs share is stored once. */
  public static Location blob(Location root, String sha256) {
    return root.resolve(OURS + "/blobs/" + sha256 + ".zip");
  }

  public static boolean isReserved(String outputName) {
    return outputName.equals(OURS) || RANK_FOLDER.matcher(outputName).matches();
  }

  public static boolean isOurs(String relativePath) {
    return relativePath.startsWith(OURS + "/");
  }

  /**
   * Returns a file's path in a download. Each rank above 0 has its own folder, so no rank
   * overwrites another's files.
   */
  public static String pathOf(String path, int rank) {
    return (rank == 0 ? "" : "rank-" + rank + "/") + path;
  }

  public Location destination(StoredOutput output, int rank) {
    return output
        .uri()
        .filter(uri -> rank == 0)
        .orElseGet(() -> folder.resolve(pathOf(output.name(), rank)));
  }

  /** Where a rank stores the file at this path, unless the path is in none of the outputs. */
  public Optional<Location> destination(List<StoredOutput> outputs, int rank, String path) {
    String[] parts = path.split("/", 2);
    return outputs.stream()
        .filter(output -> output.name().equals(parts[0]))
        .findFirst()
        .map(output -> destination(output, rank))
        .map(top -> parts.length == 1 ? top : top.resolve(parts[1]));
  }

  /** The timelines and inventories of every attempt. */
  public Location lists() {
    return record("lists/");
  }

  public Location timeline(int rank) {
    return lists().resolve("attempt-" + attempt + "/rank-" + rank + ".json");
  }

  public Location inventory(int rank, int number) {
    return lists().resolve("attempt-" + attempt + "/rank-" + rank + "-" + number + ".jsonl.gz");
  }

  /**
   * The folder for copies of a rank's objects that were made before the objects were replaced. Each
   * copy is named by its version.
   */
  public Location held(int rank) {
    return record("held/rank-" + rank + "/");
  }

  /**
   * An empty object that a rank writes in order to read the store's clock from its modification
   * time.
   */
  public Location clock(int rank) {
    return record("clocks/rank-" + rank);
  }

  /**
   * A record that exists if the attempt did not continue from where the previous one had stopped.
   */
  public Location setback() {
    return ofAttempt().resolve("setback.json");
  }

  /** A record that exists once an attempt of an elastic job has started. */
  public Location memberList() {
    return ofAttempt().resolve("members.json");
  }

  public Location manifest() {
    return record(MANIFEST);
  }

  /** The folder with one record for each attempt that was followed by another. */
  public Location lostAttempts() {
    return record("lost/");
  }

  public Location lostAttempt(int number) {
    return lostAttempts().resolve("attempt-" + number + ".json");
  }

  /** The folder in which the ranks of a job with retries publish their states for each other. */
  public Location members() {
    return record("members/");
  }

  public Location metrics() {
    return record("metrics.json");
  }

  /** The folder with every attempt's metrics; see {@link SeriesFile}. */
  public Location series() {
    return record("series/");
  }

  public Location seriesOverview() {
    return series().resolve("attempt-" + attempt + "/overview.gz");
  }

  public Location seriesSegment(int index) {
    return series().resolve(String.format(Locale.ROOT, "attempt-%d/%06d.gz", attempt, index));
  }

  /** The folder in which the ranks of a job with a stall timeout show each other that they work. */
  public Location pulses() {
    return ofAttempt().resolve("pulses/");
  }

  public Location progress() {
    return folder.resolve(OURS + "/progress.json");
  }

  /**
   * One of taorun's own files, such as {@code spec.yaml}, which is the spec as the job received it.
   */
  public Location record(String fileName) {
    return folder.resolve(OURS + "/" + fileName);
  }

  public static boolean isOfLaterRank(String relativePath) {
    return RANK_FOLDER.matcher(relativePath.replaceFirst("/.*", "")).matches();
  }

  public Location cancelMark() {
    return folder.resolve(OURS + "/canceled.json");
  }

  public Location links() {
    return folder.resolve(OURS + "/links/");
  }

  public Location links(int rank) {
    return links().resolve("rank-" + rank + ".json");
  }

  public Location exitRecords() {
    return ofAttempt().resolve("exits/");
  }

  public Location exitRecord(int rank) {
    return exitRecords().resolve("rank-" + rank + ".json");
  }

  public Location log(int rank) {
    return ofAttempt().resolve("logs/rank-" + rank + "/");
  }

  public Location logSegment(int rank, long index) {
    return log(rank).resolve(String.format(Locale.ROOT, "%06d.log", index));
  }

  public Location ofAttempt() {
    return record("attempt-" + attempt + "/");
  }

  static Fields versioned() {
    return Fields.create().put("format_version", FORMAT_VERSION);
  }

  /** The content of {@link #cancelMark}. */
  public static byte[] cancelRecord(Instant time) {
    return Records.encode(versioned().put("canceled_at", time.toString()));
  }
}
