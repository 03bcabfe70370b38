package dev.taorun.platform.slurm;

import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.PlatformException;
import dev.taorun.model.Durations;
import dev.taorun.model.Problem;
import dev.taorun.spi.Shell;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a submit needs to know about the cluster.
 *
 * @param runtime the one that the cluster has, if any
 */
record Site(
    String home, String cluster, Optional<ContainerRuntime> runtime, List<Partition> partitions) {
  /** What a dry run assumes. */
  static final Site UNKNOWN =
      new Site("/~", "", Optional.of(ContainerRuntime.APPTAINER), List.of());

  /** Bash that prints the cluster's name. */
  static final String CLUSTER_NAME = "echo $(scontrol show config | sed -n 's/^ClusterName *=//p')";

  private static final int NO_SLURM = 100;
  private static final String SURVEY =
      """
      command -v sbatch >/dev/null || exit %d
      echo "$HOME"
      if srun --help | grep -q -e --container-image; then echo pyxis; elif command -v apptainer >/dev/null; then echo apptainer; else echo none; fi
      %s
      scontrol show partition --all --oneliner"""
          .formatted(NO_SLURM, CLUSTER_NAME);

  /** A partition's limits. */
  record Partition(
      String name,
      boolean isDefault,
      Optional<Duration> maxTime,
      Optional<Duration> defaultTime,
      int maxNodes) {
    /** Reads a line of {@code scontrol show partition}. */
    static Partition parse(String line) {
      UnaryOperator<String> field =
          key ->
              Pattern.compile("(?:^| )" + key + "=(\\S*)")
                  .matcher(line)
                  .results()
                  .map(found -> found.group(1))
                  .findFirst()
                  .orElse("");
      int maxNodes =
          Stream.of("MaxNodes", "TotalNodes")
              .map(field)
              .filter(text -> text.matches("\\d{1,9}"))
              .mapToInt(Integer::parseInt)
              .min()
              .orElse(Integer.MAX_VALUE);
      return new Partition(
          field.apply("PartitionName"),
          field.apply("Default").equals("YES"),
          SlurmTime.parse(field.apply("MaxTime")),
          SlurmTime.parse(field.apply("DefaultTime")),
          maxNodes);
    }
  }

  static Site survey(Shell shell, Login login) {
    Shell.Reply reply = shell.run(SURVEY);
    if (reply.exitCode() == NO_SLURM) {
      throw PlatformException.refused(
          "There is no sbatch on "
              + login
              + ". Name a login node in options.slurm.host or TAORUN_SLURM_HOST.");
    }
    List<String> lines = SlurmQueue.answered(reply).text().lines().toList();
    return new Site(
        lines.get(0),
        lines.get(2),
        Optional.of(ContainerRuntime.named(lines.get(1)))
            .filter(found -> found != ContainerRuntime.NONE),
        lines.stream()
            .filter(line -> line.startsWith("PartitionName="))
            .map(Partition::parse)
            .toList());
  }

  ContainerRuntime runtimeOf(SlurmOptions options) {
    return options
        .runtime()
        .or(this::runtime)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "options.slurm.container",
                    "the login node has neither Pyxis nor Apptainer. If a module provides Apptainer, load it in 'setup' and set this to apptainer; to run without the image, set it to none"));
  }

  Optional<Duration> timeLimitOf(SlurmOptions options) {
    return options
        .timeLimit()
        .or(
            () ->
                partitionsOf(options).stream()
                    .flatMap(partition -> partition.defaultTime().or(partition::maxTime).stream())
                    .min(Duration::compareTo));
  }

  /**
   * Slurm accepts a job that is over a partition's limits, and lets it wait for ever. A quality of
   * service may lift those limits.
   */
  void requireFit(SlurmOptions options) {
    runtimeOf(options);
    List<Partition> chosen = partitionsOf(options);
    if (chosen.isEmpty() && options.partition().isPresent()) {
      throw new InvalidInputException(
          "options.slurm.partition",
          "there is no partition '%s'; the cluster has %s"
              .formatted(
                  options.partition().get(),
                  partitions.stream().map(Partition::name).collect(joining(", "))));
    }
    List<Optional<Problem>> problems =
        chosen.stream().map(partition -> problemIn(partition, options)).toList();
    if (!options.hasQos()
        && !problems.isEmpty()
        && problems.stream().allMatch(Optional::isPresent)) {
      throw new InvalidInputException(List.of(problems.get(0).orElseThrow()));
    }
  }

  private static Optional<Problem> problemIn(Partition partition, SlurmOptions options) {
    if (options.job().numNodes() > partition.maxNodes()) {
      return Optional.of(
          Problem.of(
              "num_nodes",
              "the partition '%s' gives a job at most %d nodes; ask for fewer, or choose another"
                  .formatted(partition.name(), partition.maxNodes())));
    }
    return partition
        .maxTime()
        .filter(most -> options.timeLimit().filter(limit -> limit.compareTo(most) > 0).isPresent())
        .map(
            most ->
                Problem.of(
                    "options.slurm.time_limit",
                    "the partition '%s' allows at most %s. Lower it or leave it out: the job is requeued at its limit, and continues from its outputs"
                        .formatted(partition.name(), Durations.format(most))));
  }

  private List<Partition> partitionsOf(SlurmOptions options) {
    return partitions.stream()
        .filter(
            partition ->
                options
                    .partition()
                    .map(names -> List.of(names.split(",")).contains(partition.name()))
                    .orElse(partition.isDefault()))
        .toList();
  }
}
