package dev.taorun.spi;

import static java.util.Objects.requireNonNull;

import dev.taorun.model.Location;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** What a platform tells core about the place where a job's ranks will run. */
public final class Placement {
  private final List<String> hosts;
  private final String rankVariable;
  private final String filesDirectory;
  private final String scratchDirectory;
  private final Optional<String> reportFile;
  private final OptionalInt freePort;
  private final Duration gracePeriod;
  private final Duration peerTimeout;
  private final Optional<String> peerBarrier;
  private final boolean ownIdentity;
  private final Optional<Location> defaultResultsRoot;
  private final boolean requeues;
  private final List<String> sharedFolders;
  private final Optional<Location> ownFolder;
  private final Optional<String> bareRunnerScratch;

  private Placement(Builder builder) {
    ownFolder = builder.ownFolder;
    bareRunnerScratch = builder.bareRunnerScratch;
    sharedFolders = List.copyOf(builder.sharedFolders);
    requeues = builder.requeues;
    hosts = builder.hosts;
    rankVariable = builder.rankVariable;
    filesDirectory = builder.filesDirectory;
    scratchDirectory = builder.scratchDirectory;
    reportFile = builder.reportFile;
    freePort = builder.freePort;
    gracePeriod = builder.gracePeriod;
    peerTimeout = builder.peerTimeout;
    peerBarrier = builder.peerBarrier;
    ownIdentity = builder.ownIdentity;
    defaultResultsRoot = builder.defaultResultsRoot;
  }

  public static Builder builder(
      List<String> hosts, String rankVariable, String filesDirectory, String scratchDirectory) {
    return new Builder(hosts, rankVariable, filesDirectory, scratchDirectory);
  }

  /** The host name at which each rank can be reached by the others, in rank order. */
  public List<String> hosts() {
    return hosts;
  }

  /** The variable in which a rank finds its index. If the variable is unset, the index is 0. */
  public String rankVariable() {
    return rankVariable;
  }

  /** Where a rank finds {@link Launch#files}. It may be read-only. */
  public String filesDirectory() {
    return filesDirectory;
  }

  /**
   * A writable folder of the rank's own, which its runner sees under the same name. A job that
   * needs a working folder gets {@code work} in it.
   */
  public String scratchDirectory() {
    return scratchDirectory;
  }

  /** A file in which the wrapper can leave a few lines on how it ended. */
  public Optional<String> reportFile() {
    return reportFile;
  }

  /**
   * A free port for the rendezvous. A platform gives one if jobs share a network, so that the
   * launcher's usual port may be taken.
   */
  public OptionalInt freePort() {
    return freePort;
  }

  /** The time from SIGTERM until the platform kills a rank. */
  public Duration gracePeriod() {
    return gracePeriod;
  }

  /** How long a rank waits for its peers before it fails. */
  public Duration peerTimeout() {
    return peerTimeout;
  }

  /**
   * A bash script that returns once the host names can be resolved, for networks on which looking
   * them up too early does harm. It runs in a subshell, may call {@code _taorun_pause SECONDS}, and
   * is killed at the peer timeout.
   */
  public Optional<String> peerBarrier() {
    return peerBarrier;
  }

  /** Whether the ranks can log in to stores by themselves, as with a service account. */
  public boolean ownIdentity() {
    return ownIdentity;
  }

  /** The results root for jobs that name none, in place of a storage backend's. */
  public Optional<Location> defaultResultsRoot() {
    return defaultResultsRoot;
  }

  /** Whether a queue may stop the ranks, and start new ones later. */
  public boolean requeues() {
    return requeues;
  }

  /**
   * The paths at which volumes are mounted in both the ranks and their runners. A job may use
   * {@code file://} URIs within them.
   */
  public List<String> sharedFolders() {
    return sharedFolders;
  }

  /**
   * A {@code file://} folder of the platform's that the runners can reach. Core keeps the runner's
   * jars there, and the results of jobs for which nothing else names a results root.
   *
   * @since 0.2.0
   */
  public Optional<Location> ownFolder() {
    return ownFolder;
  }

  /**
   * Present if the runner has no container: it runs with the node's own Java, as the same user as
   * the rank. The value is the runner's name for the {@link #scratchDirectory}.
   *
   * @since 0.2.0
   */
  public Optional<String> bareRunnerScratch() {
    return bareRunnerScratch;
  }

  /** Builds a {@link Placement}. */
  public static final class Builder {
    private final List<String> hosts;
    private final String rankVariable;
    private final String filesDirectory;
    private final String scratchDirectory;
    private Optional<String> reportFile = Optional.empty();
    private OptionalInt freePort = OptionalInt.empty();
    private Duration gracePeriod = Duration.ofMinutes(5);
    private Duration peerTimeout = Duration.ofMinutes(30);
    private Optional<String> peerBarrier = Optional.empty();
    private boolean ownIdentity;
    private Optional<Location> defaultResultsRoot = Optional.empty();
    private boolean requeues;
    private final List<String> sharedFolders = new ArrayList<>();
    private Optional<Location> ownFolder = Optional.empty();
    private Optional<String> bareRunnerScratch = Optional.empty();

    private Builder(
        List<String> hosts, String rankVariable, String filesDirectory, String scratchDirectory) {
      this.hosts = List.copyOf(hosts);
      this.rankVariable = rankVariable;
      this.filesDirectory = filesDirectory;
      this.scratchDirectory = scratchDirectory;
    }

    public Builder reportFile(String reportFile) {
      this.reportFile = Optional.of(reportFile);
      return this;
    }

    public Builder freePort(int freePort) {
      this.freePort = OptionalInt.of(freePort);
      return this;
    }

    public Builder gracePeriod(Duration gracePeriod) {
      this.gracePeriod = requireNonNull(gracePeriod);
      return this;
    }

    public Builder peerTimeout(Duration peerTimeout) {
      this.peerTimeout = requireNonNull(peerTimeout);
      return this;
    }

    public Builder peerBarrier(String peerBarrier) {
      this.peerBarrier = Optional.of(peerBarrier);
      return this;
    }

    public Builder ownIdentity(boolean ownIdentity) {
      this.ownIdentity = ownIdentity;
      return this;
    }

    public Builder defaultResultsRoot(Location defaultResultsRoot) {
      this.defaultResultsRoot = Optional.of(defaultResultsRoot);
      return this;
    }

    public Builder requeues(boolean requeues) {
      this.requeues = requeues;
      return this;
    }

    public Builder sharedFolder(String path) {
      sharedFolders.add(path);
      return this;
    }

    /**
     * Sets {@link Placement#ownFolder}.
     *
     * @since 0.2.0
     */
    public Builder ownFolder(Location folder) {
      this.ownFolder = Optional.of(folder);
      return this;
    }

    /**
     * Sets {@link Placement#bareRunnerScratch}.
     *
     * @since 0.2.0
     */
    public Builder bareRunnerScratch(String path) {
      this.bareRunnerScratch = Optional.of(path);
      return this;
    }

    public Placement build() {
      return new Placement(this);
    }
  }
}
