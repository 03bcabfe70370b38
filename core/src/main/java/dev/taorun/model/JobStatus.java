package dev.taorun.model;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A job's state, with the reason for it and the job's progress. */
public final class JobStatus {
  /**
   * The label by which a member of a sweep or a pipeline names its group.
   *
   * @since 0.2.0
   */
  public static final String GROUP_LABEL = "taorun.dev/group";

  private final JobId jobId;
  private final JobState state;
  private final String message;
  private final Map<String, String> labels;
  private final Optional<Instant> createdAt;
  private final Optional<Instant> startedAt;
  private final Optional<Instant> finishedAt;
  private final Optional<Location> resultsDir;
  private final Optional<Progress> progress;
  private final Map<String, Double> metrics;
  private final OptionalInt attempt;
  private final OptionalInt nodes;
  private final List<LostAttempt> lostAttempts;

  private JobStatus(Builder builder) {
    lostAttempts = List.copyOf(builder.lostAttempts);
    attempt = builder.attempt;
    nodes = builder.nodes;
    jobId = builder.jobId;
    state = builder.state;
    message = builder.message;
    labels = Collections.unmodifiableMap(new LinkedHashMap<>(builder.labels));
    createdAt = builder.createdAt;
    startedAt = builder.startedAt;
    finishedAt = builder.finishedAt;
    resultsDir = builder.resultsDir;
    progress = builder.progress;
    metrics = Collections.unmodifiableMap(new LinkedHashMap<>(builder.metrics));
  }

  public static Builder builder(JobId jobId, JobState state, String message) {
    return new Builder(jobId, state, message);
  }

  public Builder toBuilder() {
    Builder copy = new Builder(jobId, state, message);
    copy.labels.putAll(labels);
    copy.createdAt = createdAt;
    copy.startedAt = startedAt;
    copy.finishedAt = finishedAt;
    copy.resultsDir = resultsDir;
    copy.progress = progress;
    copy.metrics.putAll(metrics);
    copy.attempt = attempt;
    copy.nodes = nodes;
    copy.lostAttempts.addAll(lostAttempts);
    return copy;
  }

  public JobId jobId() {
    return jobId;
  }

  public JobState state() {
    return state;
  }

  /**
   * What the job is waiting for, or how it ended. It may quote the job's output, so treat it as
   * untrusted.
   */
  public String message() {
    return message;
  }

  public Map<String, String> labels() {
    return labels;
  }

  public Optional<Instant> createdAt() {
    return createdAt;
  }

  /** When the last rank's container started. */
  public Optional<Instant> startedAt() {
    return startedAt;
  }

  public Optional<Instant> finishedAt() {
    return finishedAt;
  }

  /** Where its outputs and full logs are stored, if it stores any. */
  public Optional<Location> resultsDir() {
    return resultsDir;
  }

  public Optional<Progress> progress() {
    return progress;
  }

  /** The latest metrics of the training run. A value may be NaN. */
  public Map<String, Double> metrics() {
    return metrics;
  }

  /** The number of the newest attempt, from 1. It is present for a job that can be retried. */
  public OptionalInt attempt() {
    return attempt;
  }

  /**
   * The number of nodes. For a job with {@code min_nodes}, it is that of the newest attempt once
   * that has started.
   *
   * @since 0.2.0
   */
  public OptionalInt nodes() {
    return nodes;
  }

  /** The attempts that came before the newest one, oldest first. */
  public List<LostAttempt> lostAttempts() {
    return lostAttempts;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JobStatus that
        && jobId.equals(that.jobId)
        && state == that.state
        && message.equals(that.message)
        && labels.equals(that.labels)
        && createdAt.equals(that.createdAt)
        && startedAt.equals(that.startedAt)
        && finishedAt.equals(that.finishedAt)
        && resultsDir.equals(that.resultsDir)
        && progress.equals(that.progress)
        && metrics.equals(that.metrics)
        && attempt.equals(that.attempt)
        && nodes.equals(that.nodes)
        && lostAttempts.equals(that.lostAttempts);
  }

  @Override
  public int hashCode() {
    return Objects.hash(
        jobId,
        state,
        message,
        labels,
        createdAt,
        startedAt,
        finishedAt,
        resultsDir,
        progress,
        metrics,
        attempt,
        nodes,
        lostAttempts);
  }

  @Override
  public String toString() {
    return jobId + " " + state + ": " + message;
  }

  /** Builds a {@link JobStatus}. */
  public static final class Builder {
    private final JobId jobId;
    private final JobState state;
    private String message;
    private final Map<String, String> labels = new LinkedHashMap<>();
    private Optional<Instant> createdAt = Optional.empty();
    private Optional<Instant> startedAt = Optional.empty();
    private Optional<Instant> finishedAt = Optional.empty();
    private Optional<Location> resultsDir = Optional.empty();
    private Optional<Progress> progress = Optional.empty();
    private final Map<String, Double> metrics = new LinkedHashMap<>();
    private OptionalInt attempt = OptionalInt.empty();
    private OptionalInt nodes = OptionalInt.empty();
    private final List<LostAttempt> lostAttempts = new ArrayList<>();

    private Builder(JobId jobId, JobState state, String message) {
      this.jobId = jobId;
      this.state = state;
      this.message = message;
    }

    public Builder message(String message) {
      this.message = message;
      return this;
    }

    public Builder labels(Map<String, String> labels) {
      this.labels.putAll(labels);
      return this;
    }

    public Builder createdAt(Instant createdAt) {
      this.createdAt = Optional.of(createdAt);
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

    public Builder resultsDir(Location resultsDir) {
      this.resultsDir = Optional.of(resultsDir);
      return this;
    }

    public Builder progress(Progress progress) {
      this.progress = Optional.of(progress);
      return this;
    }

    public Builder metrics(Map<String, Double> metrics) {
      this.metrics.putAll(metrics);
      return this;
    }

    public Builder attempt(int attempt) {
      this.attempt = OptionalInt.of(attempt);
      return this;
    }

    /**
     * Sets {@link JobStatus#nodes}.
     *
     * @since 0.2.0
     */
    public Builder nodes(int nodes) {
      this.nodes = OptionalInt.of(nodes);
      return this;
    }

    public Builder lostAttempts(List<LostAttempt> lostAttempts) {
      this.lostAttempts.clear();
      this.lostAttempts.addAll(lostAttempts);
      return this;
    }

    public JobStatus build() {
      return new JobStatus(this);
    }
  }
}
