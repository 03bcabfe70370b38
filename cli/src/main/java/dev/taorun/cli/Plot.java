package dev.taorun.cli;

import static java.util.stream.Collectors.joining;

import dev.taorun.model.JobId;
import dev.taorun.model.MetricSeries;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Draws one metric of several jobs in characters. Each job has a mark of its own, so no colour is
 * needed.
 */
final class Plot {
  private static final int COLUMNS = 64;
  private static final int ROWS = 11;
  private static final String MARKS = "*o+x#@%&";
  private static final char NOT_FINITE = '!';

  private final List<Line> lines;
  private final LongSummaryStatistics across;
  private final DoubleSummaryStatistics up;
  private final char[][] grid = new char[ROWS][COLUMNS];

  private record Line(JobId job, char mark, List<MetricSeries.Point> points) {}

  private Plot(List<Line> lines) {
    this.lines = lines;
    this.across = points().mapToLong(MetricSeries.Point::position).summaryStatistics();
    this.up =
        points()
            .mapToDouble(MetricSeries.Point::value)
            .filter(Double::isFinite)
            .summaryStatistics();
    Stream.of(grid).forEach(row -> Arrays.fill(row, ' '));
  }

  static String of(String metric, Map<JobId, List<MetricSeries>> jobs) {
    List<JobId> ids = List.copyOf(jobs.keySet());
    List<Line> lines = new ArrayList<>();
    jobs.forEach(
        (id, all) ->
            all.stream()
                .filter(series -> series.name().equals(metric))
                .forEach(
                    series ->
                        lines.add(
                            new Line(
                                id,
                                MARKS.charAt(ids.indexOf(id) % MARKS.length()),
                                series.points()))));
    Plot plot = new Plot(lines);
    boolean hasCurve =
        lines.stream().anyMatch(line -> line.points().size() > 1) && plot.up.getCount() > 0;
    return Stream.of(
            Stream.of(metric.replace('\n', ' ')),
            hasCurve ? plot.draw() : Stream.<String>empty(),
            lines.stream().map(Plot::legend))
        .flatMap(some -> some)
        .collect(joining("\n"));
  }

  private Stream<MetricSeries.Point> points() {
    return lines.stream().flatMap(line -> line.points().stream());
  }

  private Stream<String> draw() {
    lines.forEach(this::trace);
    points()
        .filter(point -> !Double.isFinite(point.value()))
        .forEach(point -> grid[0][columnOf(point)] = NOT_FINITE);
    Map<Integer, String> labels =
        up.getMin() == up.getMax()
            ? Map.of(ROWS / 2, Tables.figure(up.getMin()))
            : Map.of(
                0,
                Tables.figure(up.getMax()),
                ROWS / 2,
                Tables.figure(up.getMin() / 2 + up.getMax() / 2),
                ROWS - 1,
                Tables.figure(up.getMin()));
    String margin =
        "%" + (2 + labels.values().stream().mapToInt(String::length).max().orElse(0)) + "s ";
    String start =
        points()
                .map(point -> point.step().isPresent() ? "step" : "epoch")
                .distinct()
                .collect(joining(" or "))
            + " "
            + across.getMin();
    String end = Long.toString(across.getMax());
    return Stream.concat(
        IntStream.range(0, ROWS)
            .mapToObj(
                row ->
                    (margin.formatted(labels.getOrDefault(row, "")) + "|" + new String(grid[row]))
                        .stripTrailing()),
        Stream.of(
            margin.formatted("") + "+" + "-".repeat(COLUMNS),
            margin.formatted("")
                + " "
                + start
                + " ".repeat(Math.max(1, COLUMNS - start.length() - end.length()))
                + end));
  }

  /** Marks each point, and joins it to the previous one with dots. */
  private void trace(Line line) {
    MetricSeries.Point before = line.points().get(0);
    for (MetricSeries.Point point : line.points()) {
      if (Double.isFinite(point.value())) {
        int from = columnOf(before);
        int to = columnOf(point);
        for (int column = from + 1; column < to && Double.isFinite(before.value()); column++) {
          double share = (column - from) / (double) (to - from);
          char[] row = grid[rowOf(before.value() * (1 - share) + point.value() * share)];
          row[column] = row[column] == ' ' ? '.' : row[column];
        }
        grid[rowOf(point.value())][to] = line.mark();
      }
      before = point;
    }
  }

  private int columnOf(MetricSeries.Point point) {
    return cell(
        (double) point.position(), (double) across.getMin(), (double) across.getMax(), COLUMNS);
  }

  private int rowOf(double value) {
    return ROWS - 1 - cell(value, up.getMin(), up.getMax(), ROWS);
  }

  /** The halves keep the differences of the largest numbers finite. */
  private static int cell(double value, double least, double most, int cells) {
    double share = least == most ? 0.5 : (value / 2 - least / 2) / (most / 2 - least / 2);
    return (int) Math.max(0, Math.min(cells - 1L, Math.round(share * (cells - 1))));
  }

  private static String legend(Line line) {
    MetricSeries.Point last = line.points().get(line.points().size() - 1);
    String diverged =
        line.points().stream()
            .filter(point -> !Double.isFinite(point.value()))
            .findFirst()
            .map(point -> "; first not finite (" + NOT_FINITE + ")" + placeOf(point))
            .orElse("");
    return "  %s %s  %s%s%s"
        .formatted(line.mark(), line.job(), Tables.figure(last.value()), placeOf(last), diverged);
  }

  private static String placeOf(MetricSeries.Point point) {
    if (point.step().isPresent()) {
      return " at step " + point.position();
    }
    return point.epoch().isPresent() ? " in epoch " + point.position() : "";
  }
}
