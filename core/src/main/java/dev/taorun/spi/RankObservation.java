package dev.taorun.spi;

import dev.taorun.model.Reason;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * One rank in an {@link Observation}. It describes the job's own container, never a sidecar. Core
 * knows the meaning of the {@link Reason} codes that Kubernetes uses, such as {@code OOMKilled} and
 * {@code Evicted}, and takes any other failure for one of the infrastructure.
 */
public final class RankObservation {
  private final int rank;
  private final String name;
  private final Optional<String> node;
  private final Optional<Reason> waitingFor;
  private final Optional<Instant> startedAt;
  private final Optional<Instant> finishedAt;
  private final OptionalInt exitCode;
  private final Optional<Reason> failure;
  private final Optional<Reason> lostContact;
  private final Optional<String> report;
  private final boolean stopRequested;
  private final boolean active;

  private RankObservation(Builder builder) {
    rank = builder.rank;
    name = builder.name;
    node = builder.node;
    waitingFor = builder.waitingFor;
    startedAt = builder.startedAt;
    finishedAt = builder.finishedAt;
    exitCode = builder.exitCode;
    failure = builder.failure;
    lostContact = builder.lostContact;
    report = builder.report;
    stopRequested = builder.stopRequested;
    active = builder.active;
  }

  public static Builder builder(int rank, String name) {
    return new Builder(rank, name);
  }

  public Builder toBuilder() {
    Builder copy = new Builder(rank, name);
    copy.node = node;
    copy.waitingFor = waitingFor;
    copy.startedAt = startedAt;
    copy.finishedAt = finishedAt;
    copy.exitCode = exitCode;
    copy.failure = failure;
    copy.lostContact = lostContact;
    copy.report = report;
    copy.stopRequested = stopRequested;
    copy.active = active;
    return copy;
  }

  public int rank() {
    return rank;
  }

  public String name() {
    return name;
  }

  public Optional<String> node() {
    return node;
  }

  /** What keeps it from starting. */
  public Optional<Reason> waitingFor() {
    return waitingFor;
  }

  /** Present once it has started, which is when it has a log. */
  public Optional<Instant> startedAt() {
    return startedAt;
  }

  public Optional<Instant> finishedAt() {
    return finishedAt;
  }

  public OptionalInt exitCode() {
    return exitCode;
  }

  /** Why the platform counts it as failed, whatever its exit code: eviction, say. */
  public Optional<Reason> failure() {
    return failure;
  }

  /** Present while its node does not answer, so that nothing new is known of it. */
  public Optional<Reason> lostContact() {
    return lostContact;
  }

  /** What the wrapper left in {@link Placement#reportFile}. */
  public Optional<String> report() {
    return report;
  }

  /**
   * Whether it was told to stop. Without a {@link #failure} of its own, it is then no first cause.
   */
  public boolean stopRequested() {
    return stopRequested;
  }

  /** Whether any process of it may still be running, a sidecar included. */
  public boolean active() {
    return active;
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
