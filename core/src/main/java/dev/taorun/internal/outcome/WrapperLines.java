package dev.taorun.internal.outcome;

import dev.taorun.model.Reason;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What the wrapper's and the runner's lines at the end of a rank's log say of the rank. Pure. */
public final class WrapperLines {
  static final String STOPPING = "Stopping";

  private static final Pattern STAGING =
      Pattern.compile("^taorun: (fetching .*|fetched .*|restoring the outputs.*)$");
  private static final Pattern RETRYING = Pattern.compile("^taorun: (attempt \\d+ waits for .*)$");

  /** These may follow a line that the command has not ended, and be followed by its last words. */
  private static final Pattern STOP =
      Pattern.compile("taorun: ((?:stopping|killing) the command, since .*)$");

  private static final Pattern LATE_SAVE =
      Pattern.compile("taorun: (the command has ended, but a process still writes .*)$");
  private static final Pattern HALF_WRITTEN =
      Pattern.compile("^taorun: (.* may be half-written.*)$");

  private WrapperLines() {}

  /** What a running rank does, if that is anything but running its command. */
  public static Optional<Reason> activity(List<String> tail) {
    List<String> last = tail.subList(Math.max(0, tail.size() - 1), tail.size());
    return lastMatch(STAGING, last)
        .map(line -> new Reason("DownloadingInputs", line))
        .or(() -> lastMatch(RETRYING, last).map(line -> new Reason("Retrying", line)))
        .or(
            () ->
                lastMatch(STOP, tail)
                    // The time that was left is out of date, if the time of day is there too.
                    .map(
                        line ->
                            new Reason(
                                STOPPING, line.replaceFirst("(?<=UTC) \\(in -?\\d+s\\)", ""))))
        .or(() -> lastMatch(LATE_SAVE, tail).map(line -> new Reason("Saving", line)));
  }

  /** The runner's words on the last file that it stored as {@code .partial}, if there was one. */
  public static Optional<String> halfWritten(List<String> tail) {
    return lastMatch(HALF_WRITTEN, tail);
  }

  private static Optional<String> lastMatch(Pattern pattern, List<String> lines) {
    return lines.stream()
        .flatMap(line -> pattern.matcher(line).results())
        .map(found -> found.group(1))
        .reduce((earlier, later) -> later);
  }
}
