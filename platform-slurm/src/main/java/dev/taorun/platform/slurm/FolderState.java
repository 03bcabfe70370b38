package dev.taorun.platform.slurm;

import dev.taorun.model.JobId;
import dev.taorun.model.Reason;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a job's folder says. {@code common.sh} describes its files.
 *
 * @param run is 0 until the job has first had nodes
 * @param restarts how often Slurm had requeued the job when that run began
 * @param loss how that run was lost, if it was and has said so
 * @param converter the name of the job that converts the image, while this one waits for it
 */
record FolderState(
    JobId id,
    String description,
    Optional<Outcome> outcome,
    Optional<Instant> canceledAt,
    int run,
    int restarts,
    Optional<String> loss,
    List<Rank> ranks,
    Optional<String> converter) {
  /** How the job has ended. */
  record Outcome(Instant time, Reason reason) {}

  /** The lines of a rank's state file. */
  record Rank(List<String> lines) {
    /** What follows the word, on each line that starts with it. */
    Stream<String> after(String word) {
      return lines.stream()
          .filter(line -> (line + " ").startsWith(word + " "))
          .map(line -> line.substring(word.length()).strip());
    }

    Optional<List<String>> words(String word) {
      return after(word).findFirst().map(rest -> List.of(rest.split(" ")));
    }

    boolean has(String word) {
      return after(word).findAny().isPresent();
    }
  }

  /** Parses what {@code read.sh} prints. */
  static List<FolderState> parseAll(String output) {
    List<Map<String, List<String>>> jobs = new ArrayList<>();
    String[] fields = output.split("\0", -1);
    for (int i = 0; i + 1 < fields.length; i += 2) {
      if (fields[i].equals("job")) {
        jobs.add(new HashMap<>());
      }
      jobs.get(jobs.size() - 1)
          .computeIfAbsent(fields[i], name -> new ArrayList<>())
          .add(fields[i + 1]);
    }
    return jobs.stream().map(texts -> of(name -> texts.getOrDefault(name, List.of()))).toList();
  }

  static Instant time(String epochSeconds) {
    return Instant.ofEpochSecond(Long.parseLong(epochSeconds));
  }

  boolean hasStarted() {
    return !ranks.isEmpty() && ranks.stream().allMatch(rank -> rank.has("started"));
  }

  private static FolderState of(Function<String, List<String>> texts) {
    Function<String, Optional<String[]>> firstLine =
        name ->
            texts.apply(name).stream()
                .flatMap(FolderState::wholeLines)
                .findFirst()
                .map(line -> line.split(" ", 3));
    Optional<String[]> run = firstLine.apply("run");
    return new FolderState(
        new JobId(texts.apply("job").get(0)),
        texts.apply("job.properties").get(0),
        firstLine
            .apply("outcome")
            .map(words -> new Outcome(time(words[0]), new Reason(words[1], words[2].strip()))),
        firstLine.apply("canceled").map(words -> time(words[0])),
        run.map(words -> Integer.parseInt(words[0])).orElse(0),
        run.map(words -> Integer.parseInt(words[1])).orElse(0),
        firstLine.apply("loss").map(words -> words[2]),
        texts.apply("rank").stream().map(text -> new Rank(wholeLines(text).toList())).toList(),
        firstLine.apply("converting").map(words -> words[0]));
  }

  /** A last line with no newline is still being written. */
  private static Stream<String> wholeLines(String text) {
    return text.substring(0, text.lastIndexOf('\n') + 1).lines();
  }
}
