package dev.taorun.runner.attempts;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import dev.taorun.model.Location;
import dev.taorun.spi.StoredObject;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One stored state of a member. Its name, such as {@code rank-1-LIFE.2.RUNNING.json}, holds all
 * that the protocol decides by, and its content is the whole {@link Member}. A seat stands before
 * the ending, as in {@code RUNNING.0of3.json}.
 *
 * @param outline the member as far as the name tells, without its node, its address and its note
 */
record Notice(Member outline, StoredObject object) {
  /** The order in which a member passes through its states. A verdict may name any attempt. */
  static final Comparator<Notice> OLDEST_FIRST =
      comparing(
          Notice::outline,
          comparing((Member member) -> member.phase().isFinal())
              .thenComparingInt(Member::attempt)
              .thenComparing(Member::phase));

  private static final Pattern NAME =
      Pattern.compile(
          Stream.of(Phase.values())
              .map(Phase::name)
              .collect(
                  joining(
                      "|",
                      "rank-(\\d{1,9})-([^./]+)\\.(\\d{1,9})\\.(",
                      ")(?:\\.(\\d{1,9})of(\\d{1,9}))?\\.json")));

  static Location placeOf(Member member, Location folder) {
    String seat = member.seat().map(taken -> "." + taken.rank() + "of" + taken.ranks()).orElse("");
    return folder.resolve(
        idOf(member) + "." + member.attempt() + "." + member.phase() + seat + ".json");
  }

  /** The part of a name that all of one member's objects start with. */
  static String idOf(Member member) {
    return "rank-" + member.rank() + "-" + member.life();
  }

  /** Returns empty for an object that is not a notice. */
  static Optional<Notice> of(StoredObject object, Location folder) {
    Matcher name = NAME.matcher(folder.relativize(object.location()));
    if (!name.matches()) {
      return Optional.empty();
    }
    Member outline =
        Member.newcomer(Integer.parseInt(name.group(1)), name.group(2), "", "")
            .in(Integer.parseInt(name.group(3)), Phase.valueOf(name.group(4)), "")
            .on(
                Optional.ofNullable(name.group(5))
                    .map(
                        rank -> new Seat(Integer.parseInt(rank), Integer.parseInt(name.group(6)))));
    return Optional.of(new Notice(outline, object));
  }
}
