package dev.taorun.model;

import dev.taorun.InvalidInputException;
import java.util.OptionalInt;

/** Which part of a job's log to read. Immutable. */
public final class LogQuery {
  private final OptionalInt rank;
  private final OptionalInt tail;
  private final boolean follow;
  private final OptionalInt attempt;

  private LogQuery(OptionalInt rank, OptionalInt tail, boolean follow, OptionalInt attempt) {
    this.rank = rank;
    this.tail = tail;
    this.follow = follow;
    this.attempt = attempt;
  }

  /** Everything that every rank has printed so far. */
  public static LogQuery all() {
    return new LogQuery(OptionalInt.empty(), OptionalInt.empty(), false, OptionalInt.empty());
  }

  public LogQuery withRank(int rank) {
    return new LogQuery(notNegative("rank", rank), tail, follow, attempt);
  }

  /** Starts this many lines before the end of each rank's log. */
  public LogQuery withTail(int lines) {
    return new LogQuery(rank, notNegative("tail", lines), follow, attempt);
  }

  /** Sets whether to keep reading until the ranks have ended. */
  public LogQuery withFollow(boolean follow) {
    return new LogQuery(rank, tail, follow, attempt);
  }

  /** Reads this attempt of a job that was retried, in place of the newest. The first is 1. */
  public LogQuery withAttempt(int number) {
    if (number < 1) {
      throw new InvalidInputException("attempt", "must be 1 or more, not " + number);
    }
    return new LogQuery(rank, tail, follow, OptionalInt.of(number));
  }

  public OptionalInt attempt() {
    return attempt;
  }

  public OptionalInt rank() {
    return rank;
  }

  public OptionalInt tail() {
    return tail;
  }

  public boolean follow() {
    return follow;
  }

  private static OptionalInt notNegative(String name, int value) {
    if (value < 0) {
      throw new InvalidInputException(name, "must be 0 or more, not " + value);
    }
    return OptionalInt.of(value);
  }
}
