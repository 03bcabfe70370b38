package dev.taorun.spi;

import dev.taorun.model.Reason;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * One rank in an {@link Observation}. It describes the job's own container, never a sidecar. The
 * platform's {@link Advisor} says what the codes of its {@link Reason}s mean.
 */
public final class RankObservation {

  private final Facts facts;

  /**
   * This is a record so that {@link #equals} covers every field, and private so that fields can be
   * added.
   */
  private record Facts(
      int rank,
      String name,
      Optional<String> node,
      Optional<Reason> waitingFor,
      Optional<Instant> startedAt,
      Optional<Instant> finishedAt,
      OptionalInt exitCode,
      Optional<Reason> failure,
      Optional<Reason> lostContact,
      Optional<String> report,
      boolean stopRequested,
      boolean active) {}

  private RankObservation(Builder builder) {
    facts =
        new Facts(
            builder.rank,
            builder.name,
            builder.node,
            builder.waitingFor,
            builder.startedAt,
            builder.finishedAt,
            builder.exitCode,
            builder.failure,
            builder.lostContact,
            builder.report,
            builder.stopRequested,
            builder.active);
  }

  public static Builder builder(int rank, String name) {
    return new Builder(rank, name);
  }

  public Builder toBuilder() {
    return toBuilder(rank());
  }

  Builder toBuilder(int rank) {
    Builder copy = new Builder(rank, name());
    copy.node = facts.node();
    copy.waitingFor = facts.waitingFor();
    copy.startedAt = facts.startedAt();
    copy.finishedAt = facts.finishedAt();
    copy.exitCode = facts.exitCode();
    copy.failure = facts.failure();
    copy.lostContact = facts.lostContact();
    copy.report = facts.report();
    copy.stopRequested = facts.stopRequested();
    copy.active = facts.active();
    return copy;
  }

  public int rank() {
    return facts.rank();
  }

  public String name() {
    return facts.name();
  }

  public Optional<String> node() {
    return facts.node();
  }

  /** Why the rank has not started yet. */
  public Optional<Reason> waitingFor() {
    return facts.waitingFor();
  }

  /** When the rank started. A rank has a log once this is present. */
  public Optional<Instant> startedAt() {
    return facts.startedAt();
  }

  public Optional<Instant> finishedAt() {
    return facts.finishedAt();
  }

  public OptionalInt exitCode() {
    return facts.exitCode();
  }

  /** Why the platform counts the rank as failed whatever its exit code, such as an eviction. */
  public Optional<Reason> failure() {
    return facts.failure();
  }

  /**
   * This is present while the rank's node does not answer, so that the other facts may be out of
   * date.
   */
  public Optional<Reason> lostContact() {
    return facts.lostContact();
  }

  /** What the wrapper left in {@link Placement#reportFile}. */
  public Optional<String> report() {
    return facts.report();
  }

  /**
   * Whether the rank was told to stop. Such a rank is not blamed as the root cause, unless it has a
   * {@link #failure} of its own.
   */
  public boolean stopRequested() {
    return facts.stopRequested();
  }

  /** Whether any process of it may still be running, a sidecar included. */
  public boolean active() {
    return facts.active();
  }

  /** Two observations are equal if they hold the same facts. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RankObservation that && facts.equals(that.facts);
  }

  @Override
  public int hashCode() {
    return facts.hashCode();
  }

  /** Builds a {@link RankObservation}. */
  public static final class Builder {
    private final int rank;
    private final String name;
    private Optional<String> node = Optional.empty();
    private Optional<Reason> waitingFor = Optional.empty();
    private Optional<Instant> startedAt = Optional.empty();
    private Optional<Instant> finishedAt = Optional.empty();
    private OptionalInt exitCode = OptionalInt.empty();
    private Optional<Reason> failure = Optional.empty();
    private Optional<Reason> lostContact = Optional.empty();
    private Optional<String> report = Optional.empty();
    private boolean stopRequested;
    private boolean active;

    private Builder(int rank, String name) {
      this.rank = rank;
      this.name = name;
    }

    public Builder node(String node) {
      this.node = Optional.of(node);
      return this;
    }

    public Builder waitingFor(Reason waitingFor) {
      this.waitingFor = Optional.of(waitingFor);
      return this;
    }

    public Builder startedAt(Instant startedAt) {
      this.startedAt = Optional.of(startedAt);
      return this;
    }

    public Builder finishedAt(Instant finishedAt) {
      this.finishedAt = Optional.of(finishedAt);
      return this;
    }

    public Builder exitCode(int exitCode) {
      this.exitCode = OptionalInt.of(exitCode);
      return this;
    }

    public Builder failure(Reason failure) {
      this.failure = Optional.of(failure);
      return this;
    }

    public Builder lostContact(Reason lostContact) {
      this.lostContact = Optional.of(lostContact);
      return this;
    }

    public Builder report(String report) {
      this.report = Optional.of(report);
      return this;
    }

    public Builder stopRequested(boolean stopRequested) {
      this.stopRequested = stopRequested;
      return this;
    }

    public Builder active(boolean active) {
      this.active = active;
      return this;
    }

    public RankObservation build() {
      return new RankObservation(this);
    }
  }
}
