package dev.taorun.spi;

import dev.taorun.KeyReusedException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A job that core has prepared for a platform to run. Core implements this. */
public interface Launch {
  JobId id();

  /**
   * The validated job. Read its size, resources, labels and options here, but always take the
   * command and the variables from {@link #main}.
   */
  JobSpec job();

  /**
   * Says who submitted the job, and with which idempotency key. If there is a key, the plan may be
   * submitted more than once, even concurrently from another machine. It must then create only one
   * job, finish a partly created one, and throw {@link KeyReusedException} if the key belongs to a
   * different job.
   */
  Origin origin();

  /**
   * Whether this very job may be submitted again, even by two processes at once, because it has an
   * idempotency key or is a member of a group. Such a submit finishes what an earlier try has left,
   * and must not remove a job that another try has finished.
   *
   * @since 0.2.0
   */
  default boolean isRepeatable() {
    return origin().request().isPresent() || job().labels().containsKey(JobStatus.GROUP_LABEL);
  }

  /** What every rank runs, in the job's image. */
  Program main();

  /**
   * The files that every rank must find under {@link Placement#filesDirectory}. Together they fit
   * in {@link Platform#maxSecretBytes}.
   */
  List<ShippedFile> files();

  /**
   * The runner, which moves the job's data. Only a platform with {@link Capability#SIDECARS} is
   * given one.
   */
  Optional<Sidecar> runner();

  /** Where the job's results go. The platform keeps it for {@link Observation#resultsDir}. */
  Optional<Location> resultsDir();

  /**
   * Whether the runners restart the ranks together after a loss. The platform keeps this for {@link
   * Observation#restartsTogether}. It then reports a rank that it will replace as waiting, and none
   * as failed until one has left a {@link FinalReport}.
   */
  boolean restartsTogether();

  /**
   * The least number of ranks with which the job runs. The platform keeps this for {@link
   * Observation#leastNodes}. If it is below {@code num_nodes}, the platform still starts and
   * reports all ranks, and the runners choose each attempt's members among them. A rank then exits
   * 0 only once the whole job is complete.
   *
   * @since 0.2.0
   */
  default int leastNodes() {
    return job().numNodes();
  }

  /**
   * How often the ranks may start again after a loss.
   *
   * @since 0.2.0
   */
  default int restarts() {
    return job().retries();
  }

  /**
   * A process that runs beside each rank. It starts no later than the rank, is restarted if it
   * dies, gets SIGTERM once the rank has ended, and then has the grace period to finish. It sees
   * the files, the scratch folder and the rank variable. In the folder {@code control}, it leaves
   * the file {@code progressed} once it has stored an output that the command wrote, and an empty
   * file {@code done} once it has stored all. Its exit code and its output are ignored.
   */
  interface Sidecar {
    /** Where the ranks restart together, the platform sets this to the name of the rank's node. */
    String NODE_VARIABLE = "TAORUN_RANK_NODE";

    /**
     * Where the ranks restart together, the platform sets this to the IP address at which the other
     * ranks reach this one.
     */
    String ADDRESS_VARIABLE = "TAORUN_RANK_ADDRESS";

    /**
     * A platform that starts the whole job again by itself sets this, for the rank too, to one line
     * for each earlier attempt, which says how that was lost and ends with a newline. The runner
     * then continues from the stored outputs.
     *
     * @since 0.2.0
     */
    String LOSSES_VARIABLE = "TAORUN_LOSSES";

    /**
     * A platform that copies {@link #sources} to the runner sets this to the folder that stands for
     * {@code file:///} there.
     *
     * @since 0.2.0
     */
    String FILE_ROOT_VARIABLE = "TAORUN_FILE_ROOT";

    /**
     * A platform may set this to the memory that the runner has, which then sizes its heap by it.
     *
     * @since 0.2.0
     */
    String MEBIBYTES_VARIABLE = "TAORUN_RUNNER_MEBIBYTES";

    /**
     * A platform may set this to the number of cores that the runner can use.
     *
     * @since 0.2.0
     */
    String CORES_VARIABLE = "TAORUN_RUNNER_CORES";

    /**
     * The sidecar's image, which is ignored unless the platform {@link Platform#runsImages runs
     * images}.
     */
    String image();

    Program program();

    /**
     * The parts of the scratch folder that must also be mounted at other paths in the rank. None of
     * them lies within another.
     */
    List<SharedPath> sharedPaths();

    /**
     * The files and folders that the runner reads from stores, its own jars included.
     *
     * @since 0.2.0
     */
    default List<Location> sources() {
      return List.of();
    }

    /**
     * The files and folders that the runner writes in stores.
     *
     * @since 0.2.0
     */
    default List<Location> destinations() {
      return List.of();
    }
  }

  /** A mount. Its {@link #place} must exist before the rank starts, and be writable by any user. */
  interface SharedPath {
    /** The absolute path in the rank's container. */
    String path();

    /** The path below the scratch folder. */
    String place();

    /** Whether it is a folder rather than a file. */
    boolean folder();
  }

  /** A process to start. Its arguments and variables must reach it byte for byte. */
  interface Program {
    /** The executable and its arguments. */
    List<String> command();

    Map<String, String> variables();

    /** Variables whose values must appear in no description of the job. */
    Map<String, String> secretVariables();
  }

  /** A small file that travels with the job. */
  interface ShippedFile {
    /** A relative path, with slashes. */
    String path();

    byte[] content();

    boolean isExecutable();

    /** Whether the content must appear in no description of the job. */
    boolean isSecret();
  }
}
