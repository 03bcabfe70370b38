package dev.taorun.spi;

import dev.taorun.CredentialException;
import dev.taorun.PlatformException;
import dev.taorun.model.Caller;
import dev.taorun.model.Check;
import dev.taorun.model.GpuPool;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.model.Problem;
import dev.taorun.model.RankProcess;
import dev.taorun.model.StandardStreams;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * A place where jobs run. Core hands it a finished {@link Launch} and derives every answer from its
 * {@link Observation}s, so a platform holds no rendezvous, data movement or diagnosis.
 *
 * <p>Failures are reported as {@link PlatformException} or {@link CredentialException}.
 */
public interface Platform extends Plugin {
  default Set<Capability> capabilities() {
    return Set.of();
  }

  /**
   * Whether the job's ranks and their runners start from container images, so that the job must
   * name one. This method and the next two follow {@link Capability#CONTAINERS} by default.
   *
   * @since 0.2.0
   */
  default boolean runsImages(JobSpec job) {
    return capabilities().contains(Capability.CONTAINERS);
  }

  /**
   * Whether each rank has a file system of its own, so that an input such as {@code /data} can be
   * mounted at that very path. Otherwise core puts it below the rank's working folder.
   *
   * @since 0.2.0
   */
  default boolean isolatesRanks(JobSpec job) {
    return capabilities().contains(Capability.CONTAINERS);
  }

  /**
   * Whether a {@code file://} URI means the same folder to the client and to the ranks. Otherwise
   * it must lie in one of the {@link Placement#sharedFolders}, and the client never opens it.
   *
   * @since 0.2.0
   */
  default boolean clientSeesJobFolders() {
    return !capabilities().contains(Capability.CONTAINERS);
  }

  /**
   * How many bytes the platform can keep secret for one job. Core lets {@link Launch#files} take
   * three quarters of them, and the job's variables three sixteenths.
   *
   * @since 0.2.0
   */
  default int maxSecretBytes() {
    return 1 << 20;
  }

  /**
   * Returns the advisor that explains the reasons in this platform's observations.
   *
   * @since 0.2.0
   */
  default Advisor advisor() {
    return Advisor.DEFAULT;
  }

  /**
   * Returns the reasons why this platform cannot run the job, beyond core's own rules. It must not
   * do I/O.
   */
  default List<Problem> validate(JobSpec job) {
    return List.of();
  }

  /**
   * Returns the parts of the job that would give a remote caller privileges that it was not
   * granted. The options that this platform declares have already been validated. It must not do
   * I/O.
   */
  default List<Problem> vet(JobSpec job, Caller caller) {
    return List.of();
  }

  /**
   * The {@link Target#context} that the job's own options name, such as a host. It wins over the
   * caller's, and must not do I/O.
   *
   * @since 0.2.0
   */
  default Optional<String> contextOf(JobSpec job) {
    return Optional.empty();
  }

  /**
   * Opens a session. It must not connect or need credentials yet, because a dry run opens a session
   * too.
   */
  Session open(PlatformContext context);

  /** Gives access to one target. It must be thread-safe. */
  interface Session extends AutoCloseable {
    /** The target with its defaults filled in, so that the history can find its jobs again. */
    Target target();

    /**
     * Learns from the target what {@link #place} needs to know for this valid job, such as the
     * user's home folder. Core calls this before a real submit, and not in a dry run, where {@code
     * place} must guess.
     *
     * @since 0.2.0
     */
    default void prepare(JobSpec job) {}

    /**
     * Opens what {@code file://} means for this job or group, unless that is this machine's files.
     * Core then reads the job's results and checks its inputs there. The job need not exist yet,
     * and this must not connect.
     *
     * @since 0.2.0
     */
    default Optional<StorageBackend.Store> files(JobId id) {
      return Optional.empty();
    }

    /** Describes where the ranks of this job would run, without contacting anything. */
    Placement place(JobId id, JobSpec job);

    /**
     * A hint that this valid job will be submitted once it is planned, so that the session can
     * connect meanwhile. It must neither block nor throw.
     */
    default void expectSubmit(JobSpec job) {}

    /** Works out what to create, without contacting anything. */
    Plan plan(Launch launch);

    /** Observes a job. The result is empty if the platform never had the job, or has removed it. */
    Optional<Observation> observe(JobId id);

    /**
     * Lists the jobs that have the query's labels. It may return others too, because core filters
     * again.
     */
    List<Observation> list(JobQuery query);

    /** Finds the job that was submitted with this {@link Origin.Request#key}. */
    default Optional<Observation> findByRequest(String key) {
      return list(JobQuery.all()).stream()
          .filter(
              job ->
                  job.origin().request().filter(request -> request.key().equals(key)).isPresent())
          .findFirst();
    }

    /** Starts to watch all of the target's jobs, for a server. The default polls every 5 s. */
    default Changes.Feed watchAll(Changes changes) {
      return Changes.Feed.polling(changes, Duration.ofSeconds(5));
    }

    /** Starts to watch a job. The default polls once a second. */
    default Watch watch(JobId id) {
      return Watch.polling(() -> observe(id), Duration.ofSeconds(1));
    }

    /**
     * Sends the log of one started rank to the sink, by the query's tail and follow settings. When
     * following, it returns once that rank has ended or the thread is interrupted.
     *
     * @return false if the platform no longer has this log
     */
    boolean logs(JobId id, RankObservation rank, LogQuery query, LogSink sink);

    /**
     * Returns when a running rank last printed, if the platform knows.
     *
     * @since 0.2.0
     */
    default Optional<Instant> lastOutputAt(JobId id, RankObservation rank) {
      return Optional.empty();
    }

    /**
     * Starts a program in a running rank, as the rank's user and where it can see the rank's
     * processes. Core's program finds the job's variables and folder by itself. Core calls this
     * only with {@link Capability#EXEC}.
     *
     * @since 0.2.0
     */
    default RankProcess exec(
        JobId id, RankObservation rank, List<String> command, StandardStreams streams) {
      throw PlatformException.refused("This platform cannot run a command in a rank.");
    }

    /**
     * Opens a way to a port on a running rank's loopback address, or says why the user may not.
     * Core calls this only with {@link Capability#FORWARD}.
     *
     * @since 0.2.0
     */
    default Tunnel tunnel(JobId id, RankObservation rank, int port) {
      throw PlatformException.refused("This platform cannot forward a port.");
    }

    /**
     * Counts the target's GPUs, by type.
     *
     * @since 0.2.0
     */
    default List<GpuPool> gpus() {
      throw PlatformException.refused(
          "The platform '" + target().platform() + "' does not count its GPUs.");
    }

    /**
     * Reads the secret variables of a live job, so that core can mask their values in what it
     * saves. The result is empty if they cannot be read, and core then saves no log of that job.
     */
    default Optional<Map<String, String>> secrets(JobId id) {
      return Optional.empty();
    }

    /**
     * Asks the job to stop, by SIGTERM, and returns while its GPUs may still be held. It must be
     * harmless to call this for a job that is stopping or gone. A job that has just completed
     * should be left as it is.
     */
    void cancel(JobId id);

    /**
     * Stops replacing the ranks of a job that has left a {@link FinalReport}, but keeps what is
     * needed to diagnose it.
     */
    default void stopReplacing(JobId id) {}

    /**
     * Stops what is left of a job that has ended and {@link Observation#needsStop}. Core has saved
     * the ends of its logs by then. Later observations must have this state as their verdict.
     *
     * @param state {@code COMPLETE} or {@code ERROR}, as core has derived it from the ranks
     * @since 0.2.0
     */
    default void stopEnded(Observation job, JobState state) {}

    /**
     * Stops a job and removes all that is kept of it. This default only cancels it, which is not
     * enough where a cancel leaves a completed job.
     */
    default void discard(JobId id) {
      cancel(id);
    }

    /**
     * Holds the secrets until they are withdrawn, in place of any that it holds for the same group.
     * Core calls this only with {@link Capability#REMOTE_CALLERS}.
     *
     * @since 0.2.0
     */
    default void deposit(Deposit deposit) {
      throw PlatformException.refused(
          "This platform cannot hold the secrets of a sweep or a pipeline.");
    }

    /**
     * Reads back what {@link #deposit} was given.
     *
     * @since 0.2.0
     */
    default Optional<Deposit> findDeposit(JobId group) {
      return Optional.empty();
    }

    /**
     * Removes a group's deposit, if it has one.
     *
     * @since 0.2.0
     */
    default void withdrawDeposit(JobId group) {}

    /** Runs {@code doctor}'s checks of this target. It must change nothing. */
    default List<Check> checkTarget(CheckRequest request) {
      return List.of();
    }

    @Override
    default void close() {}
  }

  /** What a submit would create. A dry run shows the very plan that a real one submits. */
  interface Plan {
    /** The things to create, in order, with every secret masked. */
    List<Value> resources();

    /**
     * Creates the resources. A failure must leave nothing behind, unless it says {@link
     * PlatformException#mayHaveActed}.
     */
    void submit();

    /**
     * As {@link #submit}, for a job that may be canceled meanwhile. Core calls this one.
     *
     * <p>A platform should ask {@code canceled} once {@link Session#cancel} can reach the job, and
     * before any rank can start. Any cancel is then either early enough to show in the answer, or
     * late enough to find the job. This default can only ask first, so core asks again afterwards.
     *
     * @return false if the job was canceled, by this answer or on the platform itself. Core then
     *     calls {@link Session#cancel}, which removes whatever was created
     * @since 0.2.0
     */
    default boolean submitUnless(BooleanSupplier canceled) {
      if (canceled.getAsBoolean()) {
        return false;
      }
      submit();
      return true;
    }
  }
}
