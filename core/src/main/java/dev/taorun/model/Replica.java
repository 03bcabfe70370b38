package dev.taorun.model;

import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One rank of a job. A rank is a node, which may run several training processes. */
public final class Replica {
  private final int rank;
  private final String name;
  private final Phase phase;
  private final Optional<String> node;
  private final Optional<Reason> readinessIssue;

  private Replica(Builder builder) {
    rank = builder.rank;
    name = builder.name;
    phase = builder.phase;
    node = builder.node;
    readinessIssue = builder.readinessIssue;
  }

  public static Builder builder(int rank, String name, Phase phase) {
    return new Builder(rank, name, phase);
  }

  public int rank() {
    return rank;
  }

  /** The name under which the platform runs this rank. */
  public String name() {
    return name;
  }

  public Phase phase() {
    return phase;
  }

  public Optional<String> node() {
    return node;
  }

  /** What keeps the rank from starting. */
  public Optional<Reason> readinessIssue() {
    return readinessIssue;
  }

  /** The state of a rank. No constant will ever be added. */
  public enum Phase {
    PENDING,
    RUNNING,
    SUCCEEDED,
    FAILED,
    /** The platform has removed it, or has lost contact with it. */
    UNKNOWN;

    /** The word used in JSON and on the command line, such as {@code Pending}. */
    @Override
    public String toString() {
      return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Replica that
        && rank == that.rank
        && name.equals(that.name)
        && phase == that.phase
        && node.equals(that.node)
        && readinessIssue.equals(that.readinessIssue);
  }

  @Override
  public int hashCode() {
    return Objects.hash(rank, name, phase, node, readinessIssue);
  }

  @Override
  public String toString() {
    return name + " " + phase;
  }

  /** Builds a {@link Replica}. */
  public static final class Builder {
    private final int rank;
    private final String name;
    private final Phase phase;
    private Optional<String> node = Optional.empty();
    private Optional<Reason> readinessIssue = Optional.empty();

    private Builder(int rank, String name, Phase phase) {
      this.rank = rank;
      this.name = name;
      this.phase = phase;
    }

    public Builder node(String node) {
      this.node = Optional.of(node);
      return this;
    }

    public Builder readinessIssue(Reason readinessIssue) {
      this.readinessIssue = Optional.of(readinessIssue);
      return this;
    }

    public Replica build() {
      return new Replica(this);
    }
  }
}
