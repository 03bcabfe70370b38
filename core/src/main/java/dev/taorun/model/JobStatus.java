package dev.taorun.model;

import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a job stands, and why. */
public final class JobStatus {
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

  private JobStatus(Builder builder) {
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
    return copy;
  }

  public JobId jobId() {
    return jobId;
  }

  public JobState state() {
    return state;
  }

  /** What the job waits for or how it ended. It may quote the job, so it is untrusted text. */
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

  /** The training's latest figures, which may be NaN. */
  public Map<String, Double> metrics() {
    return metrics;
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
        && metrics.equals(that.metrics);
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
        metrics);
  }

  @Override
  public String toString() {
    return jobId + " " + state + ": " + message;
  }

  /** Builds a {@link JobStatus}. */
  public static final class Builder {
    private final JobId jobId;
    private final JobState state;
    private final String message;
    private final Map<String, String> labels = new LinkedHashMap<>();
    private Optional<Instant> createdAt = Optional.empty();
    private Optional<Instant> startedAt = Optional.empty();
    private Optional<Instant> finishedAt = Optional.empty();
    private Optional<Location> resultsDir = Optional.empty();
    private Optional<Progress> progress = Optional.empty();
    private final Map<String, Double> metrics = new LinkedHashMap<>();

    private Builder(JobId jobId, JobState state, String message) {
      this.jobId = jobId;
      this.state = state;
      this.message = message;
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

    public JobStatus build() {
      return new JobStatus(this);
    }
  }
}
