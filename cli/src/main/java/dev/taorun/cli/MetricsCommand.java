package dev.taorun.cli;

import dev.taorun.InvalidInputException;
import dev.taorun.model.JobId;
import dev.taorun.model.MetricRow;
import dev.taorun.model.MetricSeries;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Plot the history of jobs' metrics, or print it with -o json or -o csv.")
final class MetricsCommand implements Subcommand {
  private static final int POINTS_IN_PLOT = 1000;
  private static final int MAX_PLOTS = 20;

  @Parameters(
      arity = "1..*",
      paramLabel = "ID",
      description = "The jobs' ids, or the starts of them.")
  List<String> ids = new ArrayList<>();

  @Option(
      names = "--metric",
      paramLabel = "NAME",
      description = "Only this metric. May be repeated.")
  List<String> wanted = new ArrayList<>();

  @Override
  public boolean writesCsv() {
    return true;
  }

  @Override
  public int run(Invocation call) {
    CommonOptions.Format format = call.options().format;
    int points = format == CommonOptions.Format.TEXT ? POINTS_IN_PLOT : MetricSeries.ALL_POINTS;
    Map<JobId, List<MetricSeries>> jobs = new LinkedHashMap<>();
    ids.forEach(
        id ->
            jobs.computeIfAbsent(
                call.resolveJob(id), whole -> call.taorun().series(whole, points)));
    List<String> names =
        chosenAmong(
            jobs.values().stream()
                .flatMap(List::stream)
                .map(MetricSeries::name)
                .distinct()
                .sorted()
                .toList());
    jobs.forEach(
        (id, series) -> {
          if (series.isEmpty()) {
            call.terminal()
                .note(
                    id
                        + " has stored no metrics. They are read from its outputs, and from $TAORUN_METRICS if it has 'outputs' or 'keep_logs'");
          }
        });
    Stream<MetricRow> rows =
        jobs.entrySet().stream()
            .flatMap(
                job ->
                    MetricRow.of(
                        job.getKey(),
                        job.getValue().stream()
                            .filter(series -> names.contains(series.name()))
                            .toList())
                        .stream());
    switch (format) {
      case TEXT -> plot(jobs, names, call.terminal());
      case JSON -> MetricTables.printJson(rows, call.terminal());
      case CSV -> MetricTables.printCsv(names, rows, call.terminal());
    }
    return ExitCodes.SUCCESS;
  }

  private List<String> chosenAmong(List<String> reported) {
    for (String name : wanted) {
      if (!reported.contains(name)) {
        throw new InvalidInputException(
            "--metric",
            "'"
                + name
                + "' was not reported. "
                + (reported.isEmpty() ? "None was" : "These were: " + String.join(", ", reported)));
      }
    }
    return wanted.isEmpty() ? reported : wanted.stream().distinct().toList();
  }

  private static void plot(
      Map<JobId, List<MetricSeries>> jobs, List<String> names, Terminal terminal) {
    names.stream().limit(MAX_PLOTS).forEach(name -> terminal.print(Plot.of(name, jobs) + "\n"));
    if (names.size() > MAX_PLOTS) {
      terminal.note(
          "choose the others with --metric: "
              + String.join(", ", names.subList(MAX_PLOTS, names.size())));
    }
  }
}
