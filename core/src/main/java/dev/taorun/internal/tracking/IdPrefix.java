package dev.taorun.internal.tracking;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.spi.Observation;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the job whose id starts with what a user typed. */
public record IdPrefix(Jobs jobs, String text) {
  private static final int MAX_SHOWN = 10;

  /** The whole id of a group, which the history may not know yet. */
  private static final Pattern GROUP = Pattern.compile(".+-[a-z0-9&&[^aeiou]]{7}");

  /** The end of a whole id, which is five or ten characters with no vowel. */
  private static final Pattern WHOLE = Pattern.compile(".+-([a-z0-9&&[^aeiou]]{5}){1,2}");

  /**
   * A whole id always means itself. The history is searched before the platform, so that a prefix
   * needs no platform, and a colleague's new job cannot make it ambiguous.
   */
  public JobId resolve() {
    List<JobId> groups = matching(jobs.history().groups().ids().stream());
    // A group's id starts those of its members, which are meant only when more than it is typed.
    Stream<JobId> others =
        jobs.history().ids().stream()
            .filter(id -> groups.stream().noneMatch(group -> id.value().startsWith(group + "-")));
    List<JobId> known = matching(Stream.concat(groups.stream(), others));
    if (known.stream().anyMatch(id -> id.value().equals(text))
        || (GROUP.matcher(text).matches()
            && known.stream().allMatch(id -> id.value().startsWith(text + "-")))) {
      return asWhole();
    }
    if (WHOLE.matcher(text).matches() && (known.isEmpty() || isLive())) {
      return asWhole();
    }
    List<JobId> found = known.isEmpty() ? matching(onPlatform()) : known;
    if (found.size() > 1) {
      String some = found.stream().limit(MAX_SHOWN).map(JobId::value).collect(joining(", "));
      throw new InvalidInputException(
          "ID",
          "'%s' starts %d ids: %s%s. Type more of one"
              .formatted(text, found.size(), some, found.size() > MAX_SHOWN ? ", ..." : ""));
    }
    return found.isEmpty() ? asWhole() : found.get(0);
  }

  private boolean isLive() {
    return jobs.sessions().open(jobs.sessions().defaultTarget()).observe(asWhole()).isPresent();
  }

  private Stream<JobId> onPlatform() {
    // Text that can start no id is refused here, before any request.
    JobId typed = asWhole();
    List<JobId> live =
        jobs.sessions().open(jobs.sessions().defaultTarget()).list(JobQuery.all()).stream()
            .map(Observation::jobId)
            .toList();
    return live.stream().anyMatch(id -> id.value().equals(text)) ? Stream.of(typed) : live.stream();
  }

  private List<JobId> matching(Stream<JobId> ids) {
    return ids.filter(id -> !text.isEmpty() && id.value().startsWith(text))
        .sorted(comparing(JobId::value))
        .toList();
  }

  private JobId asWhole() {
    try {
      return new JobId(text.replaceFirst("-$", ""));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("ID", String.valueOf(e.getMessage()));
    }
  }
}
