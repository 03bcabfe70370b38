package dev.taorun.internal.outcome;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.taorun.internal.protocol.StackDump;
import dev.taorun.model.FailureAnalysis.ErrorClass;
import dev.taorun.model.JobId;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A failed job and its expected diagnosis, as {@code cases/README.md} describes them. */
record LogCase(
    String name,
    String source,
    ErrorClass errorClass,
    OptionalInt culprit,
    String advice,
    String evidence,
    List<Rank> ranks) {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final Map<String, List<String>> PARTS =
      sections(read("parts"), "=== ")
          .collect(toMap(part -> part.get(0), part -> part.subList(1, part.size())));

  /**
   * One rank's facts and log.
   *
   * @param words those of its heading
   */
  record Rank(int index, List<String> words, List<String> log) {
    RankObservation observation() {
      RankObservation.Builder rank =
          RankObservation.builder(index, "pod-" + index)
              .node("n" + index)
              .startedAt(START)
              .finishedAt(START.plusSeconds(Integer.parseInt(words.get(3))))
              .exitCode(Integer.parseInt(words.get(1)))
              .stopRequested(words.contains("stopped"));
      if (words.contains("timeout")) {
        rank.report("Timeout: it ran past its timeout of 1h");
      }
      return rank.build();
    }
  }

  static Stream<LogCase> in(String... files) {
    return Stream.of(files).flatMap(file -> sections(read(file), "=== ")).map(LogCase::parse);
  }

  Observation job() {
    Observation.Builder job =
        Observation.builder(new JobId("job"), ranks.size(), START).gpuCount(8);
    present().map(Rank::observation).forEach(job::rank);
    return job.build();
  }

  /** The ranks that the platform still has. */
  Stream<Rank> present() {
    return ranks.stream().filter(rank -> !rank.words().contains("removed"));
  }

  @Override
  public String toString() {
    return name;
  }

  private static LogCase parse(List<String> lines) {
    List<String> expected = List.of(lines.get(2).split(" \\| ", -1));
    List<Rank> ranks = new ArrayList<>();
    for (List<String> section : sections(lines, "--- ").toList()) {
      List<String> log = section.stream().skip(1).flatMap(LogCase::expand).toList();
      ranks.add(new Rank(ranks.size(), List.of(section.get(0).split(" ", -1)), log));
    }
    String culprit = expected.get(1);
    return new LogCase(
        lines.get(0),
        lines.get(1),
        ErrorClass.valueOf(expected.get(0)),
        culprit.equals("none") ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(culprit)),
        expected.get(2),
        expected.size() > 3 ? expected.get(3) : "",
        ranks);
  }

  private static Stream<String> expand(String line) {
    if (!line.startsWith("@")) {
      return Stream.of(line);
    }
    List<String> words = List.of(line.substring(1).split(" ", 2));
    return switch (words.get(0)) {
      case "begin" -> Stream.of(StackDump.BEGIN);
      case "end" -> Stream.of(StackDump.END);
      default ->
          requireNonNull(PARTS.get(words.get(0)), line).stream()
              .map(text -> text.replace("$1", words.get(words.size() - 1)))
              .flatMap(LogCase::expand);
    };
  }

  /** Each section's lines, of which the first is its heading without the mark. */
  private static Stream<List<String>> sections(List<String> lines, String mark) {
    return Pattern.compile("(?m)^" + mark)
        .splitAsStream("\n" + String.join("\n", lines))
        .skip(1)
        .map(section -> section.lines().toList());
  }

  private static List<String> read(String file) {
    try (InputStream input = LogCase.class.getResourceAsStream("cases/" + file + ".txt")) {
      return new String(requireNonNull(input, file).readAllBytes(), UTF_8).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
