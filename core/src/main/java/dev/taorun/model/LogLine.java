package dev.taorun.model;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One line that a rank printed, without its newline. Carriage returns and escapes are kept. */
public final class LogLine {
  private final int rank;
  private final String text;

  private LogLine(int rank, String text) {
    this.rank = rank;
    this.text = text;
  }

  public static LogLine of(int rank, String text) {
    return new LogLine(rank, text);
  }

  public int rank() {
    return rank;
  }

  public String text() {
    return text;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LogLine that && rank == that.rank && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return Objects.hash(rank, text);
  }

  @Override
  public String toString() {
    return "[rank " + rank + "] " + text;
  }
}
