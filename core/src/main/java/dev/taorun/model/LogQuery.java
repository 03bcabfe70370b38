package dev.taorun.model;

import dev.taorun.InvalidInputException;
import java.util.OptionalInt;

/** Which part of a job's log to read. Immutable. */
public final class LogQuery {
  private final OptionalInt rank;
  private final OptionalInt tail;
  private final boolean follow;

  private LogQuery(OptionalInt rank, OptionalInt tail, boolean follow) {
    this.rank = rank;
    this.tail = tail;
    this.follow = follow;
  }

  /** Everything that every rank has printed so far. */
  public static LogQuery all() {
    return new LogQuery(OptionalInt.empty(), OptionalInt.empty(), false);
  }

  public LogQuery withRank(int rank) {
    return new LogQuery(notNegative("rank", rank), tail, follow);
  }

  /** Starts this many lines before the end of each rank's log. */
  public LogQuery withTail(int lines) {
    return new LogQuery(rank, notNegative("tail", lines), follow);
  }

  /** Whether to go on reading until the ranks have ended. */
  public LogQuery withFollow(boolean follow) {
    return new LogQuery(rank, tail, follow);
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
