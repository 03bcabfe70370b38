package dev.taorun.spi;

import dev.taorun.CredentialException;
import dev.taorun.PlatformException;
import dev.taorun.model.Caller;
import dev.taorun.model.Check;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.model.Problem;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import java.time.Duration;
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
   * How much the platform can keep secret for one job. Core lets {@link Launch#files} take three
   * quarters of it, and the job's variables three sixteenths.
   *
   * @since 0.2.0
   */
  default int maxSecretBytes() {
    return 1 << 20;
  }

  /**
   * What explains the reasons in this platform's observations.
   *
   * @since 0.2.0
   */
  default Advisor advisor() {
    return Advisor.DEFAULT;
  }

  /** What this platform cannot run about the job, beyond core's own rules. Does no I/O. */
  default List<Problem> validate(JobSpec job) {
    return List.of();
  }

  /**
   * What in this job would give a remote caller rights that it was not allowed. Its known options
   * are valid. Does no I/O.
   */
  default List<Problem> vet(JobSpec job, Caller caller) {
    return List.of();
  }

  /** Must not connect or need credentials yet: a dry run opens a session too. */
  Session open(PlatformContext context);

  /** Access to one target. Safe for many threads. */
  interface Session extends AutoCloseable {
    /** The target with its defaults filled in, so that the history can find its jobs again. */
    Target target();

    /** Where the ranks of this job would run. Contacts nothing. */
    Placement place(JobId id, JobSpec job);

    /**
     * A hint that this valid job will be submitted once it is planned, so that the session can
     * connect meanwhile. It must neither block nor throw.
     */
    default void expectSubmit(JobSpec job) {}

    /** Works out what to create. Contacts nothing. */
    Plan plan(Launch launch);

    /** Empty if the platform has no such job, or no longer. */
    Optional<Observation> observe(JobId id);

    /** The jobs with the query's labels. It may return more: core filters again. */
    List<Observation> list(JobQuery query);

    /** The job whose {@link Origin.Request#key} this is. */
    default Optional<Observation> findByRequest(String key) {
      return list(JobQuery.all()).stream()
          .filter(
              job ->
                  job.origin().request().filter(request -> request.key().equals(key)).isPresent())
          .findFirst();
    }

    /**
     * Starts to watch all of the target's jobs, for a server. This default has them looked at every
     * 5 s.
     */
    default Changes.Feed watchAll(Changes changes) {
      return Changes.Feed.polling(changes, Duration.ofSeconds(5));
    }

    /** Starts to watch a job. This default looks once a second. */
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
     * The secret variables of a live job, so that core can keep their values out of what it saves.
     * Empty if they cannot be read; core then saves no log of that job.
     */
    default Optional<Map<String, String>> secrets(JobId id) {
      return Optional.empty();
    }

    /**
     * Asks the job to stop, by SIGTERM, and returns while its GPUs may still be held. Harmless on a
     * job that is stopping or gone. A job that has just completed should be left as it is.
     */
    void cancel(JobId id);

    /**
     * Starts no more ranks of a job that has left a {@link FinalReport}, and keeps its evidence.
     */
    default void stopReplacing(JobId id) {}

    /**
     * Stops a job and removes all that is kept of it. This default only cancels it, which is not
     * enough where a cancel leaves a completed job.
     */
    default void discard(JobId id) {
      cancel(id);
    }

    /** The lines in {@code doctor} about this target. It must change nothing. */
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

    /** Creates them. A failure leaves nothing, unless {@link PlatformException#mayHaveActed}. */
    void submit();

    /**
     * As {@link #submit}, for a job that may be canceled meanwhile. Core calls this one.
     *
     * <p>A platform should ask {@code canceled} once {@link Session#cancel} can reach the job, and
     * before any rank can start. A cancel then comes either in time for the answer or in time to
     * find the job. This default can only ask first, so core asks again afterwards.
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
