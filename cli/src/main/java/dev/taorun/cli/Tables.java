package dev.taorun.cli;

import static java.util.stream.Collectors.joining;

import dev.taorun.model.ActionInfo;
import dev.taorun.model.Check;
import dev.taorun.model.Durations;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.GpuPool;
import dev.taorun.model.JobStatus;
import dev.taorun.model.PluginInfo;
import dev.taorun.model.Progress;
import dev.taorun.model.Reason;
import dev.taorun.model.Replica;
import dev.taorun.model.Result;
import dev.taorun.model.TransferProgress;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats results for people to read. Programs use {@code -o json} instead. */
final class Tables {
  private static final int MAX_LISTED_MESSAGE = 100;
  private static final int MAX_LISTED_METRICS = 8;
  private static final int MAX_PLAIN_FIGURE = 14;

  private Tables() {}

  static String status(JobStatus status) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("Job:", status.jobId().value()));
    rows.add(List.of("Status:", status.state().toString()));
    rows.add(List.of("Message:", status.message()));
    status.attempt().ifPresent(attempt -> rows.add(List.of("Attempt:", attempt + "")));
    addList(rows, "Lost:", status.lostAttempts());
    if (!status.labels().isEmpty()) {
      rows.add(
          List.of(
              "Labels:",
              status.labels().entrySet().stream().map(Object::toString).collect(joining(", "))));
    }
    training(status).ifPresent(training -> rows.add(List.of("Progress:", training)));
    status.createdAt().ifPresent(time -> rows.add(List.of("Created:", time.toString())));
    status.startedAt().ifPresent(time -> rows.add(List.of("Started:", time.toString())));
    status.finishedAt().ifPresent(time -> rows.add(List.of("Finished:", time.toString())));
    status.resultsDir().ifPresent(folder -> rows.add(List.of("Results:", folder.toString())));
    return align(rows);
  }

  static String noFailure(JobStatus status) {
    return Stream.concat(
            Stream.of("No failure is known. " + status),
            status.lostAttempts().stream().map(lost -> "Lost " + lost))
        .collect(joining("\n"));
  }

  static Optional<String> training(JobStatus status) {
    Stream<String> figures =
        status.metrics().entrySet().stream()
            .map(metric -> metric.getKey() + " " + figure(metric.getValue()));
    return Stream.concat(status.progress().map(Progress::toString).stream(), figures)
        .reduce((first, next) -> first + ", " + next);
  }

  static String action(ActionInfo action) {
    List<List<String>> rows =
        new ArrayList<>(
            List.of(
                List.of("Action:", action.name()),
                List.of("Image:", action.image().orElse("-")),
                List.of("Command:", action.command())));
    addList(rows, "Needs:", action.requiredInputs());
    addList(rows, "Takes:", action.optionalInputs());
    addList(rows, "From a parent:", action.fromParent());
    addList(rows, "Outputs:", action.outputs());
    addList(rows, "Shorthands:", List.copyOf(action.shorthands().entrySet()));
    addList(rows, "Credentials:", action.credentials());
    return align(rows);
  }

  static String figure(@Nullable Double value) {
    if (value == null) {
      return "-";
    }
    if (!Double.isFinite(value)) {
      return "NaN";
    }
    BigDecimal rounded = new BigDecimal(value).round(new MathContext(4)).stripTrailingZeros();
    return rounded.toPlainString().length() <= MAX_PLAIN_FIGURE
        ? rounded.toPlainString()
        : rounded.toString();
  }

  static String analysis(FailureAnalysis analysis) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("Class:", analysis.errorClass().name()));
    analysis.rootCauseRank().ifPresent(rank -> rows.add(List.of("Root cause:", "rank " + rank)));
    rows.add(List.of("Suggestion:", analysis.suggestion()));
    addList(rows, "Events:", analysis.events());
    addList(rows, "Evidence:", analysis.evidence());
    return align(rows);
  }

  private static void addList(List<List<String>> rows, String heading, List<?> items) {
    IntStream.range(0, items.size())
        .forEach(
            index -> rows.add(List.of(index == 0 ? heading : "", items.get(index).toString())));
  }

  static String checks(List<Check> checks) {
    return align(
        checks.stream()
            .map(
                check ->
                    List.of(
                        check.level().name(),
                        check.name(),
                        check.message() + (check.fix().isEmpty() ? "" : ". Fix: " + check.fix())))
            .toList());
  }

  static String actions(List<ActionInfo> actions) {
    return table(
        List.of("NAME", "IMAGE", "SKILL"),
        actions,
        action -> List.of(action.name(), action.image().orElse("-"), action.skill().orElse("-")));
  }

  static String plugins(List<PluginInfo> plugins) {
    return table(
        List.of("ID", "KIND", "VERSION", "ORIGIN", "OPTIONS"),
        plugins,
        plugin ->
            List.of(
                plugin.id(),
                plugin.kind(),
                plugin.version().orElse("-"),
                plugin.origin(),
                plugin
                    .problem()
                    .map(problem -> "BROKEN: " + problem)
                    .orElse(String.join(", ", plugin.options().keySet()))));
  }

  static String results(List<Result> results) {
    return table(
        List.of("PATH", "SIZE", "CHECKPOINT", "DELETED", "URI"),
        results,
        result ->
            List.of(
                result.path(),
                TransferProgress.formatBytes(result.size()),
                result.checkpoint() ? "yes" : "-",
                result.deleted() ? "yes" : "-",
                result.uri().toString()));
  }

  static String replicas(List<Replica> replicas) {
    return table(
        List.of("RANK", "NAME", "PHASE", "NODE", "WAITING FOR"),
        replicas,
        replica ->
            List.of(
                Integer.toString(replica.rank()),
                replica.name(),
                replica.phase().toString(),
                replica.node().orElse("-"),
                replica.readinessIssue().map(Reason::toString).orElse("-")));
  }

  static String gpus(List<GpuPool> pools) {
    return table(
        List.of("TYPE", "RESOURCE", "TOTAL", "FREE", "NODES", "LARGEST JOB NOW"),
        pools,
        pool ->
            List.of(
                pool.type(),
                pool.resource(),
                Integer.toString(pool.total()),
                pool.free().isPresent() ? Integer.toString(pool.free().getAsInt()) : "?",
                Integer.toString(pool.nodes()),
                pool.largestJob()
                    .map(size -> "--nodes " + size.numNodes() + " --gpus " + size.gpuCount())
                    .orElse(pool.free().isPresent() ? "none" : "?")));
  }

  /**
   * The metrics of the newest jobs get a column each, so that the jobs of a sweep can be compared.
   */
  static String jobs(List<JobStatus> jobs, Instant now) {
    List<String> metrics =
        jobs.stream()
            .flatMap(job -> job.metrics().keySet().stream())
            .distinct()
            .limit(MAX_LISTED_METRICS)
            .sorted()
            .toList();
    boolean anyProgress = jobs.stream().anyMatch(job -> job.progress().isPresent());
    return table(
        row(List.of("ID", "STATUS", "AGE"), anyProgress, "PROGRESS", metrics, "MESSAGE"),
        jobs,
        job ->
            row(
                List.of(
                    job.jobId().value(),
                    job.state().toString(),
                    job.createdAt().map(time -> age(time, now)).orElse("-")),
                anyProgress,
                job.progress().map(Progress::toString).orElse("-"),
                metrics.stream().map(name -> figure(job.metrics().get(name))).toList(),
                shorten(job.message())));
  }

  private static List<String> row(
      List<String> start,
      boolean withProgress,
      String progress,
      List<String> metrics,
      String message) {
    return Stream.of(
            start, withProgress ? List.of(progress) : List.<String>of(), metrics, List.of(message))
        .flatMap(List::stream)
        .toList();
  }

  private static <T> String table(
      List<String> header, List<T> items, Function<T, List<String>> row) {
    return align(Stream.concat(Stream.of(header), items.stream().map(row)).toList());
  }

  /** Formats an age in its largest unit only, such as {@code 3h}. */
  private static String age(Instant time, Instant now) {
    return Durations.format(Duration.between(time, now)).replaceFirst("([dhm]).*", "$1");
  }

  static String shorten(String message) {
    return message.length() <= MAX_LISTED_MESSAGE
        ? message
        : message.substring(0, MAX_LISTED_MESSAGE - 3) + "...";
  }

  static String align(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    rows.forEach(
        row -> Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length())));
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(
                        column ->
                            row.get(column).replace('\n', ' ')
                                + " ".repeat(widths[column] - row.get(column).length()))
                    .collect(joining("  "))
                    .stripTrailing())
        .collect(joining("\n"));
  }
}
