package dev.taorun.platform.slurm;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import dev.taorun.spi.Bash;
import dev.taorun.spi.Option;
import dev.taorun.spi.Values;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A job's block {@code options.slurm}. */
record SlurmOptions(JobSpec job) {
  private static final Duration USUAL_GRACE = Duration.ofMinutes(5);

  /** Flags of sbatch that have an option of their own, or on which the job's scripts rely. */
  private static final Pattern RESERVED_FLAG =
      Pattern.compile(
          "--(partition|time|nodes|ntasks.*|job-name|output|error|chdir|export.*|no-requeue|no-kill|dependency|array|wrap|wait|clusters)(=.*)?",
          Pattern.DOTALL);

  private static final Option<String> HOST =
      Option.of(
          "host",
          "The login node, as ssh knows it. Default TAORUN_SLURM_HOST, else this machine",
          value -> Login.requireHost(Values.text(value)));
  private static final Option<String> PARTITION =
      Option.text("partition", "The partition. Default: the cluster's");
  private static final Option<String> ACCOUNT = Option.text("account", "The account to charge");
  private static final Option<String> QOS = Option.text("qos", "The quality of service");
  private static final Option<String> CONSTRAINT =
      Option.text("constraint", "The features that the nodes must have");
  private static final Option<String> RESERVATION =
      Option.text("reservation", "The reservation to run in");
  private static final Option<Duration> TIME_LIMIT =
      Option.of(
          "time_limit",
          "How long the job runs before it is requeued, such as 4h. Default: the partition's",
          SlurmOptions::timeLimit);
  private static final Option<Duration> GRACE_PERIOD =
      Option.duration(
          "grace_period",
          "The time from SIGTERM to the end of a rank; the command gets half. Default 5m, and at most a quarter of the time limit");
  private static final Option<ContainerRuntime> CONTAINER =
      Option.of(
          "container",
          "pyxis, apptainer or none. Default: what the cluster has, and none without an image",
          value -> ContainerRuntime.named(Values.text(value)));
  private static final Option<String> IMAGE_PARTITION =
      Option.text(
          "image_partition", "The partition in which the image is converted. Default: the job's");
  private static final Option<List<String>> MOUNTS =
      Option.of(
          "mounts",
          "Folders to mount in the container, each as PATH or SOURCE:TARGET[:ro]",
          value -> Values.texts(value).stream().map(SlurmOptions::mount).toList());
  private static final Option<String> WORK_DIR =
      Option.of(
          "work_dir",
          "A folder on a shared file system, for the jobs, their images and their results. Default ~/.taorun/jobs",
          value ->
              matching(
                      Values.text(value),
                      "~?(/[^/:,%\\\\\\p{Cntrl}]+)+/?",
                      "must start with / or ~/, and hold no colon, comma, % or backslash")
                  .replaceFirst("/$", ""));
  private static final Option<String> SETUP =
      Option.text("setup", "Bash that runs on each node first, such as: module load cuda");
  private static final Option<String> JAVA =
      Option.of(
          "java",
          "The Java for the runner, where the nodes have none on the PATH",
          value ->
              matching(
                  Values.text(value),
                  "/[^:]*/java",
                  "must be the path of a java program, such as /opt/java/bin/java"));
  private static final Option<List<String>> SBATCH =
      Option.of(
          "sbatch",
          "More flags for sbatch, such as [--exclusive]",
          value -> Values.texts(value).stream().map(SlurmOptions::flag).toList());

  static final List<Option<?>> ALL =
      List.of(
          HOST,
          PARTITION,
          ACCOUNT,
          QOS,
          CONSTRAINT,
          RESERVATION,
          TIME_LIMIT,
          GRACE_PERIOD,
          CONTAINER,
          IMAGE_PARTITION,
          MOUNTS,
          WORK_DIR,
          SETUP,
          JAVA,
          SBATCH);

  Optional<String> host() {
    return leniently(HOST);
  }

  Optional<String> partition() {
    return read(PARTITION);
  }

  Optional<String> imagePartition() {
    return read(IMAGE_PARTITION);
  }

  boolean hasQos() {
    return read(QOS).isPresent();
  }

  Optional<Duration> timeLimit() {
    return read(TIME_LIMIT);
  }

  Duration gracePeriod(Optional<Duration> limit) {
    Duration asked = read(GRACE_PERIOD).orElse(USUAL_GRACE);
    return limit
        .map(whole -> whole.dividedBy(4))
        .filter(quarter -> quarter.compareTo(asked) < 0)
        .orElse(asked);
  }

  boolean hasContainer() {
    return job.image().isPresent()
        && !leniently(CONTAINER).equals(Optional.of(ContainerRuntime.NONE));
  }

  /** The result is empty if the cluster decides. */
  Optional<ContainerRuntime> runtime() {
    return hasContainer() ? read(CONTAINER) : Optional.of(ContainerRuntime.NONE);
  }

  List<String> mounts() {
    return read(MOUNTS).orElse(List.of());
  }

  String workDir(String home) {
    String folder = read(WORK_DIR).orElse("~/" + JobFolders.INDEX);
    return folder.startsWith("~") ? home + folder.substring(1) : folder;
  }

  Optional<String> setup() {
    return read(SETUP);
  }

  /** Bash that puts the job's Java first. */
  String chooseJava() {
    return read(JAVA)
        .map(
            path ->
                "unset JAVA_HOME; PATH=" + Bash.quote(path.replaceFirst("/java$", "")) + ":$PATH\n")
        .orElse("");
  }

  /** The flags that say who pays, which the conversion of the image needs too. */
  Stream<String> payerFlags() {
    return flagsFor(List.of(ACCOUNT, QOS));
  }

  Stream<String> placeFlags() {
    return Stream.concat(
        flagsFor(List.of(PARTITION, CONSTRAINT, RESERVATION)),
        read(SBATCH).stream().flatMap(List::stream));
  }

  private Stream<String> flagsFor(List<Option<String>> options) {
    return options.stream()
        .flatMap(option -> read(option).map(value -> "--" + option.name() + "=" + value).stream());
  }

  private <T> Optional<T> read(Option<T> option) {
    return option.read(job, SlurmPlatform.ID);
  }

  /** For what core asks before it has validated the job. It then reports the bad value itself. */
  private <T> Optional<T> leniently(Option<T> option) {
    try {
      return read(option);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Slurm would take a bare number for minutes, and 1:30 for a minute and a half. */
  private static Duration timeLimit(Value value) {
    String text =
        matching(
            Values.text(value),
            ".*[a-z]|(\\d+-)?\\d+:\\d\\d:\\d\\d",
            "must have a unit, as in 90m or 4h, or be written as 04:00:00");
    Duration limit = SlurmTime.parse(text).orElseGet(() -> Values.duration(value));
    if (limit.toMinutes() < 1) {
      throw new IllegalArgumentException("must be at least 1m");
    }
    return limit;
  }

  private static String mount(String text) {
    matching(
        text,
        "/[^:,]*(:/[^:,]*(:r[ow])?)?",
        "must list PATH or SOURCE:TARGET[:ro], with absolute paths that hold no comma");
    return text.contains(":") ? text : text + ":" + text;
  }

  private static String flag(String text) {
    if (RESERVED_FLAG.matcher(text).matches()) {
      throw new IllegalArgumentException(
          text.replaceFirst("(?s)=.*", "")
              + " is set by taorun; use num_nodes, or the options partition and time_limit");
    }
    return matching(
        text,
        "(?s)--[a-z].*",
        "must list long flags, each as one item, such as --exclusive or --exclude=cn1");
  }

  private static String matching(String text, String form, String rule) {
    if (!text.matches(form)) {
      throw new IllegalArgumentException(rule + ", not '" + text + "'");
    }
    return text;
  }
}
