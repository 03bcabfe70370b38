package dev.taorun.spi;

import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.Location;
import dev.taorun.model.Reason;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One snapshot of a job, in facts. Core derives the status and the replicas from it alone. */
public final class Observation {
  private final JobId jobId;
  private final int numNodes;
  private final Instant createdAt;
  private final Map<String, String> labels;
  private final Optional<Location> resultsDir;
  private final List<RankObservation> ranks;
  private final Optional<JobState> verdict;
  private final Optional<Instant> finishedAt;
  private final Optional<Reason> reason;

  private Observation(Builder builder) {
    jobId = builder.jobId;
    numNodes = builder.numNodes;
    createdAt = builder.createdAt;
    labels = Collections.unmodifiableMap(new LinkedHashMap<>(builder.labels));
    resultsDir = builder.resultsDir;
    ranks = List.copyOf(builder.ranks);
    verdict = builder.verdict;
    finishedAt = builder.finishedAt;
    reason = builder.reason;
  }

  public static Builder builder(JobId jobId, int numNodes, Instant createdAt) {
    return new Builder(jobId, numNodes, createdAt);
  }

  public JobId jobId() {
    return jobId;
  }

  public int numNodes() {
    return numNodes;
  }

  public Instant createdAt() {
    return createdAt;
  }

  /** The user's labels. */
  public Map<String, String> labels() {
    return labels;
  }

  /** What {@link Launch#resultsDir} was. */
  public Optional<Location> resultsDir() {
    return resultsDir;
  }

  /** At most one per rank. A rank that does not exist yet, or any more, is left out. */
  public List<RankObservation> ranks() {
    return ranks;
  }

  /** The platform's own ended state for the job. Without one, the ranks decide. */
  public Optional<JobState> verdict() {
    return verdict;
  }

  public Optional<Instant> finishedAt() {
    return finishedAt;
  }

  /** Why the job as a whole waits or failed. */
  public Optional<Reason> reason() {
    return reason;
  }

  /** Builds an {@link Observation}. */
  public static final class Builder {
    private final JobId jobId;
    private final int numNodes;
    private final Instant createdAt;
    private final Map<String, String> labels = new LinkedHashMap<>();
    private Optional<Location> resultsDir = Optional.empty();
    private final List<RankObservation> ranks = new ArrayList<>();
    private Optional<JobState> verdict = Optional.empty();
    private Optional<Instant> finishedAt = Optional.empty();
    private Optional<Reason> reason = Optional.empty();

    private Builder(JobId jobId, int numNodes, Instant createdAt) {
      this.jobId = jobId;
      this.numNodes = numNodes;
      this.createdAt = createdAt;
    }

    public Builder labels(Map<String, String> labels) {
      this.labels.putAll(labels);
      return this;
    }

    public Builder resultsDir(Location resultsDir) {
      this.resultsDir = Optional.of(resultsDir);
      return this;
    }

    public Builder rank(RankObservation rank) {
      this.ranks.add(rank);
      return this;
    }

    public Builder verdict(JobState verdict) {
      this.verdict = Optional.of(verdict);
      return this;
    }

    public Builder finishedAt(Instant finishedAt) {
      this.finishedAt = Optional.of(finishedAt);
      return this;
    }

    public Builder reason(Reason reason) {
      this.reason = Optional.of(reason);
      return this;
    }

    public Observation build() {
      return new Observation(this);
    }
  }
}
