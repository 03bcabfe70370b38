package dev.taorun.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Why a job failed, or why it is stuck. Its texts may quote the job's output, so treat them as
 * untrusted.
 */
public final class FailureAnalysis {
  private final ErrorClass errorClass;
  private final String suggestion;
  private final List<Reason> events;
  private final OptionalInt rootCauseRank;
  private final List<LogLine> evidence;

  private FailureAnalysis(Builder builder) {
    errorClass = builder.errorClass;
    suggestion = builder.suggestion;
    events = List.copyOf(builder.events);
    rootCauseRank = builder.rootCauseRank;
    evidence = List.copyOf(builder.evidence);
  }

  public static Builder builder(ErrorClass errorClass, String suggestion) {
    return new Builder(errorClass, suggestion);
  }

  public Builder toBuilder() {
    Builder copy = new Builder(errorClass, suggestion);
    copy.events.addAll(events);
    copy.rootCauseRank = rootCauseRank;
    copy.evidence.addAll(evidence);
    return copy;
  }

  public ErrorClass errorClass() {
    return errorClass;
  }

  /** The cause, and what to do about it. */
  public String suggestion() {
    return suggestion;
  }

  /** What the platform reported, with the most serious event first. */
  public List<Reason> events() {
    return events;
  }

  /**
   * The rank that caused the failure, if it can be told apart from the ranks that failed as a
   * result.
   */
  public OptionalInt rootCauseRank() {
    return rootCauseRank;
  }

  /** The log lines that support the analysis. */
  public List<LogLine> evidence() {
    return evidence;
  }

  /** Where the fault lies. No constant will ever be added. */
  public enum ErrorClass {
    /**
     * The fault is in the code, its data or the job's settings, so the same job would fail again.
     */
    ERR_PROGRAM,
    /** The fault is in a node, the network or the cluster. */
    ERR_INFRA
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FailureAnalysis that
        && errorClass == that.errorClass
        && suggestion.equals(that.suggestion)
        && events.equals(that.events)
        && rootCauseRank.equals(that.rootCauseRank)
        && evidence.equals(that.evidence);
  }

  @Override
  public int hashCode() {
    return Objects.hash(errorClass, suggestion, events, rootCauseRank, evidence);
  }

  @Override
  public String toString() {
    return errorClass + ": " + suggestion;
  }

  /** Builds a {@link FailureAnalysis}. */
  public static final class Builder {
    private final ErrorClass errorClass;
    private final String suggestion;
    private final List<Reason> events = new ArrayList<>();
    private OptionalInt rootCauseRank = OptionalInt.empty();
    private final List<LogLine> evidence = new ArrayList<>();

    private Builder(ErrorClass errorClass, String suggestion) {
      this.errorClass = errorClass;
      this.suggestion = suggestion;
    }

    public Builder event(Reason event) {
      this.events.add(event);
      return this;
    }

    public Builder rootCauseRank(int rootCauseRank) {
      this.rootCauseRank = OptionalInt.of(rootCauseRank);
      return this;
    }

    public Builder evidence(LogLine line) {
      this.evidence.add(line);
      return this;
    }

    public FailureAnalysis build() {
      return new FailureAnalysis(this);
    }
  }
}
