package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The instructions that the client gives to a runner. In this plan, a "place" is a path relative to
 * the scratch folder, which the runner shares with the job.
 *
 * @param results where outputs, logs and records go; empty for a job that only reads
 * @param workdir an archive to unpack into the working folder, named by its SHA-256
 * @param resumeFrom the folders of earlier jobs whose outputs are restored first, the oldest first
 * @param group the ranks that restart together; empty for a job without retries
 * @param records files that were shipped with the job, which rank 0 stores among the job's records
 * @param probe whether the runner only checks that it can use the stores, and moves no data
 * @param linkPort where rank 0's runner listens, if the ranks' runners are linked
 */
public record RunnerPlan(
    String rankVariable,
    Optional<Location> results,
    Duration syncInterval,
    Optional<Location> workdir,
    List<Input> inputs,
    List<Upload> outputs,
    OutputRules outputRules,
    Optional<Location> inputCache,
    List<Location> resumeFrom,
    Optional<Group> group,
    List<String> records,
    boolean probe,
    ActionPlan action,
    Optional<Stalls> stalls,
    OptionalInt linkPort) {
  /** The place of the job's working folder. */
  public static final String WORK = "work";

  /** The plan has a version because an image that holds the runner may be older than the client. */
  private static final int FORMAT_VERSION = 1;

  /** The version of a plan that a runner of the first version would misread instead of refusing. */
  private static final int LINKED_OR_ELASTIC_VERSION = 2;

  /** What becomes of the tar archives in an input. */
  public enum Unpacking {
    /** The archives are not unpacked. */
    NONE,
    /** {@code x.tar.gz} is unpacked into a folder {@code x} beside it. */
    BESIDE,
    /** Each archive is unpacked into the folder that contains it. */
    IN_PLACE
  }

  /**
   * An input, which the job sees at {@code path}.
   *
   * @param mounted whether the input may be a mount point of its own in the job's container
   */
  public record Input(
      String path,
      String place,
      Location source,
      boolean folder,
      boolean mounted,
      Unpacking unpacking,
      Optional<Selection> selection) {
    public boolean unpack() {
      return unpacking != Unpacking.NONE;
    }

    public Input only(Selection wanted) {
      return new Input(
          path,
          place,
          source,
          folder,
          mounted,
          unpacking,
          Optional.of(wanted).filter(unused -> folder));
    }

    private Value encode() {
      return entry(path, place, folder)
          .put("source", source.toString())
          .put("mounted", Value.of(mounted))
          .put("unpack", Value.of(unpack()))
          .put("unpack_in_place", Value.of(unpacking == Unpacking.IN_PLACE))
          .put("selection", selection.map(Selection::encode).orElse(Value.ofNull()))
          .toValue();
    }

    private static Input decode(Value value) {
      Fields input = Fields.of(value);
      return new Input(
          input.text("path"),
          input.text("place"),
          Location.parse(input.text("source")),
          isFolder(input),
          Values.flag(input.get("mounted")),
          unpackingOf(input),
          input.find("selection").map(Selection::decode));
    }

    private static Unpacking unpackingOf(Fields input) {
      if (input.find("unpack_in_place").filter(Values::flag).isPresent()) {
        return Unpacking.IN_PLACE;
      }
      return Values.flag(input.get("unpack")) ? Unpacking.BESIDE : Unpacking.NONE;
    }
  }

  /**
   * The ranks that restart together, and how often they may start.
   *
   * @param leastRanks how many of them an attempt needs
   * @param growInterval the least time between two stops of an attempt for the sake of more ranks
   */
  public record Group(int ranks, int maxAttempts, int leastRanks, Duration growInterval) {
    /** An elastic job gets this many further attempts in which to grow or shrink. */
    public static final int FREE_CHANGES = 100;

    public Group(int ranks, int maxAttempts) {
      this(ranks, maxAttempts, ranks, Duration.ZERO);
    }

    public boolean isElastic() {
      return leastRanks < ranks;
    }

    private Value encode() {
      return Fields.create()
          .put("ranks", ranks)
          .put("max_attempts", maxAttempts)
          .put("least_ranks", leastRanks)
          .put("grow_seconds", growInterval.toSeconds())
          .toValue();
    }

    private static Group decode(Value value) {
      Fields fields = Fields.of(value);
      int ranks = fields.integer("ranks");
      return new Group(
          ranks,
          fields.integer("max_attempts"),
          fields.find("least_ranks").map(Values::integer).orElse(ranks),
          Duration.ofSeconds(fields.find("grow_seconds").map(Values::integer).orElse(0)));
    }
  }

  /** How long all ranks may be quiet, and how many stalled attempts may be followed by another. */
  public record Stalls(Duration timeout, int retries) {
    private Value encode() {
      return Fields.create().put("seconds", timeout.toSeconds()).put("retries", retries).toValue();
    }

    private static Stalls decode(Value value) {
      Fields fields = Fields.of(value);
      return new Stalls(Duration.ofSeconds(fields.number("seconds")), fields.integer("retries"));
    }
  }

  /** An output, which the job sees at {@code path}. */
  public record Upload(String path, String place, StoredOutput output, boolean folder) {
    /**
     * Returns the folder in the store that the output is written to, if the output has its own URI
     * instead of going to the job's results folder.
     */
    public Optional<Location> ownFolder() {
      return output
          .uri()
          .map(
              uri ->
                  folder
                      ? uri
                      : new Location(
                          uri.scheme(),
                          uri.authority(),
                          uri.path().substring(0, uri.path().lastIndexOf('/') + 1)));
    }
  }

  public boolean isElastic() {
    return group.filter(Group::isElastic).isPresent();
  }

  public byte[] encode() {
    return Records.encode(
        Fields.create()
            .put(
                "format_version",
                linkPort.isPresent() || isElastic() ? LINKED_OR_ELASTIC_VERSION : FORMAT_VERSION)
            .put("link_port", linkPort.isPresent() ? Value.of(linkPort.getAsInt()) : Value.ofNull())
            .put("rank_variable", rankVariable)
            .putText("results", results)
            .put("sync_seconds", syncInterval.toSeconds())
            .putText("workdir", workdir)
            .putText("input_cache", inputCache)
            .putList("resume_from", resumeFrom, folder -> Value.of(folder.toString()))
            .put("group", group.map(Group::encode).orElse(Value.ofNull()))
            .put("output_rules", outputRules.encode())
            .put("records", Value.ofTexts(records))
            .put("probe", Value.of(probe))
            .put("action", action.encode())
            .put("stalls", stalls.map(Stalls::encode).orElse(Value.ofNull()))
            .putList("inputs", inputs, Input::encode)
            .putList(
                "outputs",
                outputs,
                upload ->
                    entry(upload.path(), upload.place(), upload.folder())
                        .put("output", upload.output().encode())
                        .toValue()));
  }

  public static RunnerPlan decode(byte[] json) {
    return Records.decode(
        json,
        "The runner's plan",
        LINKED_OR_ELASTIC_VERSION,
        fields ->
            new RunnerPlan(
                fields.text("rank_variable"),
                fields.findText("results").map(Location::parse),
                Duration.ofSeconds(fields.integer("sync_seconds")),
                fields.findText("workdir").map(Location::parse),
                fields.list("inputs", Input::decode),
                fields.list("outputs", Fields::of).stream()
                    .map(
                        upload ->
                            new Upload(
                                upload.text("path"),
                                upload.text("place"),
                                StoredOutput.decode(upload.get("output")),
                                isFolder(upload)))
                    .toList(),
                fields.find("output_rules").map(OutputRules::decode).orElse(OutputRules.UNTOLD),
                fields.findText("input_cache").map(Location::parse),
                fields.list("resume_from", folder -> Location.parse(Values.text(folder))),
                fields.find("group").map(Group::decode),
                fields.list("records", Values::text),
                Values.flag(fields.get("probe")),
                fields.find("action").map(ActionPlan::decode).orElse(ActionPlan.NONE),
                fields.find("stalls").map(Stalls::decode),
                fields.find("link_port").stream().mapToInt(Values::integer).findFirst()));
  }

  private static Fields entry(String path, String place, boolean folder) {
    return Fields.create().put("path", path).put("place", place).put("folder", Value.of(folder));
  }

  private static boolean isFolder(Fields entry) {
    return Values.flag(entry.get("folder"));
  }
}
