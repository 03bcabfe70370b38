package dev.taorun.internal.outcome;

import dev.taorun.internal.protocol.Activity;
import dev.taorun.model.Reason;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the {@link Activity} lines at the end of a rank's log. */
public final class WrapperLines {
  private WrapperLines() {}

  /** What a running rank is doing, if that is anything but running its command. */
  public static Optional<Reason> activity(List<String> tail) {
    // A transfer or a wait is over as soon as any other line follows it.
    List<String> last = tail.subList(Math.max(0, tail.size() - 1), tail.size());
    return lastOf(
            last,
            "^",
            Activity.FETCHING,
            Activity.FETCHED,
            Activity.RESTORING,
            Activity.AWAITING_PEERS)
        // The command may still be printing, so these can come in the middle of a line.
        .or(
            () ->
                lastOf(tail, "", Activity.STOPPING, Activity.KILLING)
                    .map(WrapperLines::withoutCountdown))
        .or(() -> lastOf(tail, "", Activity.SAVING));
  }

  /** The runner's words on the last file that it stored as {@code .partial}, if there was one. */
  public static Optional<String> halfWritten(List<String> tail) {
    return lastOf(tail, "^", Activity.SETTING_ASIDE).map(Reason::message);
  }

  /** The seconds that were left are out of date by now, and the time of day says the same. */
  private static Reason withoutCountdown(Reason stop) {
    return new Reason(stop.code(), stop.message().replaceFirst("(?<=UTC) \\(in -?\\d+s\\)", ""));
  }

  private static Optional<Reason> lastOf(List<String> lines, String anchor, Activity... wanted) {
    Optional<Reason> last = Optional.empty();
    for (String line : lines.stream().filter(text -> text.contains("taorun: ")).toList()) {
      for (Activity activity : wanted) {
        Matcher found =
            Pattern.compile(anchor + "taorun: (" + activity.pattern() + ")$").matcher(line);
        if (found.find()) {
          last = Optional.of(new Reason(activity.code(), found.group(1)));
        }
      }
    }
    return last;
  }
}
