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

  /** A record keeps {@link #equals} complete. It is private so that it can grow. */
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
    Builder copy = new Builder(rank(), name());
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

  /** What keeps it from starting. */
  public Optional<Reason> waitingFor() {
    return facts.waitingFor();
  }

  /** Present once it has started, which is when it has a log. */
  public Optional<Instant> startedAt() {
    return facts.startedAt();
  }

  public Optional<Instant> finishedAt() {
    return facts.finishedAt();
  }

  public OptionalInt exitCode() {
    return facts.exitCode();
  }

  /** Why the platform counts it as failed, whatever its exit code: eviction, say. */
  public Optional<Reason> failure() {
    return facts.failure();
  }

  /** Present while its node does not answer, so that nothing new is known of it. */
  public Optional<Reason> lostContact() {
    return facts.lostContact();
  }

  /** What the wrapper left in {@link Placement#reportFile}. */
  public Optional<String> report() {
    return facts.report();
  }

  /**
   * Whether it was told to stop. Without a {@link #failure} of its own, it is then no first cause.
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
