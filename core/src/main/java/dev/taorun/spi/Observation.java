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
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a job that holds only facts. Core derives the status, the replicas and the failure
 * analysis from it and the logs alone.
 */
public final class Observation {

  private final Facts facts;

  /**
   * This is a record so that {@link #equals} covers every field, and private so that fields can be
   * added.
   */
  private record Facts(
      JobId jobId,
      int numNodes,
      Instant createdAt,
      Map<String, String> labels,
      Optional<Location> resultsDir,
      boolean hasRunner,
      OptionalInt gpuCount,
      Optional<String> memoryLimit,
      List<String> variableNames,
      List<RankObservation> ranks,
      Optional<JobState> verdict,
      Optional<Instant> finishedAt,
      Optional<Reason> reason,
      boolean restartsTogether,
      Origin origin,
      boolean submitIsUnfinished,
      boolean needsStop,
      boolean wasRequeued,
      int leastNodes,
      int mostNodes) {}

  private Observation(Builder builder) {
    facts =
        new Facts(
            builder.jobId,
            builder.numNodes,
            builder.createdAt,
            Collections.unmodifiableMap(new LinkedHashMap<>(builder.labels)),
            builder.resultsDir,
            builder.hasRunner,
            builder.gpuCount,
            builder.memoryLimit,
            List.copyOf(builder.variableNames),
            List.copyOf(builder.ranks),
            builder.verdict,
            builder.finishedAt,
            builder.reason,
            builder.restartsTogether,
            builder.origin,
            builder.submitIsUnfinished,
            builder.needsStop,
            builder.wasRequeued,
            builder.leastNodes,
            builder.mostNodes);
  }

  public static Builder builder(JobId jobId, int numNodes, Instant createdAt) {
    return new Builder(jobId, numNodes, createdAt);
  }

  public Builder toBuilder() {
    return toBuilder(numNodes());
  }

  private Builder toBuilder(int numNodes) {
    Builder copy = new Builder(jobId(), numNodes, createdAt());
    copy.leastNodes = facts.leastNodes();
    copy.mostNodes = facts.mostNodes();
    copy.labels.putAll(facts.labels());
    copy.resultsDir = facts.resultsDir();
    copy.hasRunner = facts.hasRunner();
    copy.gpuCount = facts.gpuCount();
    copy.memoryLimit = facts.memoryLimit();
    copy.variableNames.addAll(facts.variableNames());
    copy.ranks.addAll(facts.ranks());
    copy.verdict = facts.verdict();
    copy.finishedAt = facts.finishedAt();
    copy.reason = facts.reason();
    copy.restartsTogether = facts.restartsTogether();
    copy.origin = facts.origin();
    copy.submitIsUnfinished = facts.submitIsUnfinished();
    copy.needsStop = facts.needsStop();
    copy.wasRequeued = facts.wasRequeued();
    return copy;
  }

  public JobId jobId() {
    return facts.jobId();
  }

  public int numNodes() {
    return facts.numNodes();
  }

  public Instant createdAt() {
    return facts.createdAt();
  }

  /** The user's labels. */
  public Map<String, String> labels() {
    return facts.labels();
  }

  /** The value that the job's {@link Launch#resultsDir} had. */
  public Optional<Location> resultsDir() {
    return facts.resultsDir();
  }

  /** Whether its launch had a runner. */
  public boolean hasRunner() {
    return facts.hasRunner();
  }

  /** The number of GPUs per node, if the platform allocates GPUs. */
  public OptionalInt gpuCount() {
    return facts.gpuCount();
  }

  /** The memory limit per node, if one is enforced. */
  public Optional<String> memoryLimit() {
    return facts.memoryLimit();
  }

  /** The names of the job's variables, where known. */
  public List<String> variableNames() {
    return facts.variableNames();
  }

  /** The ranks, each listed at most once. A rank of which nothing is known is left out. */
  public List<RankObservation> ranks() {
    return facts.ranks();
  }

  /**
   * The final state that the platform itself gives the job. If it is empty, core derives the state
   * from the ranks.
   */
  public Optional<JobState> verdict() {
    return facts.verdict();
  }

  public Optional<Instant> finishedAt() {
    return facts.finishedAt();
  }

  /** Why the job as a whole waits or failed. */
  public Optional<Reason> reason() {
    return facts.reason();
  }

  /** The same job, with these ranks in place of its own. */
  public Observation withRanks(List<RankObservation> others) {
    Builder copy = toBuilder();
    copy.ranks.clear();
    copy.ranks.addAll(others);
    return copy.build();
  }

  /** The value that the job's {@link Launch#restartsTogether} had. */
  public boolean restartsTogether() {
    return facts.restartsTogether();
  }

  /** The value that the job's {@link Launch#origin} had. */
  public Origin origin() {
    return facts.origin();
  }

  /** Whether the job was only partly created, so that it cannot start. */
  public boolean submitIsUnfinished() {
    return facts.submitIsUnfinished();
  }

  /**
   * Whether the platform has overlooked the end of a rank, as when a sidecar of someone else's runs
   * on beside it. Such a job holds its nodes until {@link Platform.Session#stopEnded} is called.
   *
   * @since 0.2.0
   */
  public boolean needsStop() {
    return facts.needsStop();
  }

  /**
   * Whether the platform has started the whole job again by itself; see {@link
   * Launch.Sidecar#LOSSES_VARIABLE}.
   *
   * @since 0.2.0
   */
  public boolean wasRequeued() {
    return facts.wasRequeued();
  }

  /**
   * The value that the job's {@link Launch#leastNodes} had.
   *
   * @since 0.2.0
   */
  public int leastNodes() {
    return facts.leastNodes();
  }

  /**
   * The job's {@code num_nodes}, which {@link #withMembers} leaves unchanged.
   *
   * @since 0.2.0
   */
  public int mostNodes() {
    return facts.mostNodes();
  }

  /**
   * Whether the job may run on fewer nodes than it wants.
   *
   * @since 0.2.0
   */
  public boolean isElastic() {
    return leastNodes() < mostNodes();
  }

  /**
   * The same job with only these of its ranks, which are numbered anew from 0 in this order.
   *
   * @since 0.2.0
   */
  public Observation withMembers(List<Integer> members) {
    Builder copy = toBuilder(members.size());
    copy.ranks.removeIf(rank -> !members.contains(rank.rank()));
    copy.ranks.replaceAll(rank -> rank.toBuilder(members.indexOf(rank.rank())).build());
    return copy.build();
  }

  /** Two observations are equal if they hold the same facts. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Observation that && facts.equals(that.facts);
  }

  @Override
  public int hashCode() {
    return facts.hashCode();
  }

  /** Builds an {@link Observation}. */
  public static final class Builder {
    private final JobId jobId;
    private final int numNodes;
    private final Instant createdAt;
    private final Map<String, String> labels = new LinkedHashMap<>();
    private Optional<Location> resultsDir = Optional.empty();
    private boolean hasRunner;
    private OptionalInt gpuCount = OptionalInt.empty();
    private Optional<String> memoryLimit = Optional.empty();
    private final List<String> variableNames = new ArrayList<>();
    private final List<RankObservation> ranks = new ArrayList<>();
    private Optional<JobState> verdict = Optional.empty();
    private Optional<Instant> finishedAt = Optional.empty();
    private Optional<Reason> reason = Optional.empty();
    private boolean restartsTogether;
    private Origin origin = Origin.LOCAL;
    private boolean submitIsUnfinished;
    private boolean needsStop;
    private boolean wasRequeued;
    private int leastNodes;
    private int mostNodes;

    private Builder(JobId jobId, int numNodes, Instant createdAt) {
      this.jobId = jobId;
      this.numNodes = numNodes;
      this.leastNodes = numNodes;
      this.mostNodes = numNodes;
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

    public Builder hasRunner(boolean hasRunner) {
      this.hasRunner = hasRunner;
      return this;
    }

    public Builder gpuCount(int gpuCount) {
      this.gpuCount = OptionalInt.of(gpuCount);
      return this;
    }

    public Builder memoryLimit(String memoryLimit) {
      this.memoryLimit = Optional.of(memoryLimit);
      return this;
    }

    public Builder variableName(String name) {
      this.variableNames.add(name);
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

    public Builder restartsTogether(boolean restartsTogether) {
      this.restartsTogether = restartsTogether;
      return this;
    }

    public Builder origin(Origin origin) {
      this.origin = origin;
      return this;
    }

    public Builder submitIsUnfinished(boolean submitIsUnfinished) {
      this.submitIsUnfinished = submitIsUnfinished;
      return this;
    }

    /**
     * Sets {@link Observation#needsStop}.
     *
     * @since 0.2.0
     */
    public Builder needsStop(boolean needsStop) {
      this.needsStop = needsStop;
      return this;
    }

    /**
     * Sets {@link Observation#leastNodes}.
     *
     * @since 0.2.0
     */
    public Builder leastNodes(int leastNodes) {
      this.leastNodes = leastNodes;
      return this;
    }

    /**
     * Sets {@link Observation#wasRequeued}.
     *
     * @since 0.2.0
     */
    public Builder wasRequeued(boolean wasRequeued) {
      this.wasRequeued = wasRequeued;
      return this;
    }

    public Observation build() {
      return new Observation(this);
    }
  }
}
