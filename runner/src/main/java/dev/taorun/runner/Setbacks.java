package dev.taorun.runner;

import static java.util.Comparator.comparing;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.OutputPaths;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Detects from checkpoint names and logs that a training has started over, and suggests the cause.
 * It does no I/O.
 */
final class Setbacks {
  private static final Pattern COUNTER =
      Pattern.compile(
          "(?i)(?<![a-z])(epoch|step|iter|iteration|checkpoint)[ :=_\\[-]{0,3}(\\d{1,9})");

  private final Optional<Entry> newestRestored;
  private final List<Counter> firstCounters;

  private record Counter(String unit, int value) {
    static Optional<Counter> in(String text) {
      return COUNTER
          .matcher(text)
          .results()
          .findFirst()
          .map(
              found ->
                  new Counter(
                      found.group(1).toLowerCase(Locale.ROOT), Integer.parseInt(found.group(2))));
    }

    boolean isBefore(Counter other) {
      return unit.equals(other.unit) && value < other.value;
    }
  }

  /** Takes what was restored, and the log of the training's first attempt. */
  Setbacks(Restored restored, String firstLog) {
    this.newestRestored =
        newest(Stream.of(restored.own(), restored.foreign()).flatMap(Setbacks::checkpointsIn));
    this.firstCounters = countersIn(firstLog);
  }

  /** Returns a warning if what this attempt has stored or printed shows that it started over. */
  Optional<String> in(Inventory stored, String log) {
    Optional<Entry> written = newest(checkpointsIn(stored).filter(entry -> entry.age() == 0));
    Optional<Counter> reached = newestRestored.flatMap(entry -> Counter.in(entry.path()));
    boolean byFiles =
        written
            .flatMap(entry -> Counter.in(entry.path()))
            .filter(counter -> reached.filter(counter::isBefore).isPresent())
            .isPresent();
    // Two numbers must match the first log, because one alone may be a setting that every attempt
    // prints, such as "start epoch: 0".
    List<Counter> counters = countersIn(log);
    boolean byLog =
        firstCounters.size() > 2
            && counters.size() >= 2
            && counters.subList(0, 2).equals(firstCounters.subList(0, 2))
            && counters.get(0).isBefore(counters.get(1));
    return byFiles || byLog
        ? Optional.of(
            "the training has started over, and does not continue from where it was. "
                + likelyCause())
        : Optional.empty();
  }

  private String likelyCause() {
    if (newestRestored.isEmpty()) {
      return "No checkpoint was restored: none had been stored whole yet, or the command saves outside the job's outputs";
    }
    String path = newestRestored.get().path();
    return path
        + " was restored, but the command did not load it. "
        + (path.endsWith(".ckpt")
            ? "Lightning needs a fixed dirpath in ModelCheckpoint, or it takes a new version_N folder each time, and ckpt_path=\"last\" in fit"
            : "It must look for its newest checkpoint when it starts");
  }

  private static Stream<Entry> checkpointsIn(Inventory inventory) {
    return inventory.entries().values().stream()
        .filter(entry -> entry.state() == Entry.State.PRESENT && entry.file().isPresent())
        .filter(entry -> OutputPaths.isCheckpoint(entry.path()));
  }

  /**
   * Picks the newest checkpoint. One with a number in its name is preferred to {@code last.ckpt}.
   */
  private static Optional<Entry> newest(Stream<Entry> checkpoints) {
    return checkpoints.max(
        comparing((Entry entry) -> Counter.in(entry.path()).isPresent())
            .thenComparingLong(Entry::changedAt)
            .thenComparingInt(entry -> Counter.in(entry.path()).map(Counter::value).orElse(0)));
  }

  /**
   * Returns the first three distinct values of the first counter in the log, such as epochs 0, 1
   * and 2.
   */
  private static List<Counter> countersIn(String log) {
    List<Counter> all = log.lines().flatMap(line -> Counter.in(line).stream()).distinct().toList();
    return all.stream()
        .filter(counter -> counter.unit().equals(all.get(0).unit()))
        .limit(3)
        .toList();
  }
}
