package dev.taorun.spi;

import dev.taorun.KeyReusedException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A job made ready for a platform. Core implements this. */
public interface Launch {
  JobId id();

  /**
   * The validated job, for its size, resources, labels and options. What to run and with which
   * variables comes from {@link #main}, never from here.
   */
  JobSpec job();

  /**
   * A plan with a request may be submitted more than once, also at the same time from elsewhere. It
   * must then make one job, finish a half-made one, and throw {@link KeyReusedException} if the key
   * belongs to another.
   */
  Origin origin();

  /** What every rank runs, in the job's image. */
  Program main();

  /**
   * What every rank must find under {@link Placement#filesDirectory}. They fit {@link
   * Platform#maxSecretBytes}.
   */
  List<ShippedFile> files();

  /** What moves the job's data. Only a platform with {@link Capability#SIDECARS} is given one. */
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
   * A process beside each rank. It starts no later than the rank, is restarted if it dies, gets
   * SIGTERM once the rank has ended, and then has the grace period to finish. It sees the files,
   * the scratch folder and the rank variable. Its exit code and its output do not count.
   */
  interface Sidecar {
    /** Where the ranks restart together, the platform sets this to the name of the rank's node. */
    String NODE_VARIABLE = "TAORUN_RANK_NODE";

    /** And this to the IP address at which the other ranks reach it. */
    String ADDRESS_VARIABLE = "TAORUN_RANK_ADDRESS";

    /** It is ignored unless the platform {@link Platform#runsImages runs images}. */
    String image();

    Program program();

    /** Parts of the scratch folder that the rank must also see elsewhere. None nests in another. */
    List<SharedPath> sharedPaths();
  }

  /**
   * A mount. Its place must exist before the rank starts, and any user must be able to write it.
   */
  interface SharedPath {
    /** The absolute path in the rank's container. */
    String path();

    /** The path below the scratch folder. */
    String place();

    /** Whether it is a folder, or else a file. */
    boolean folder();
  }

  /** A process to start. Every text must reach it byte for byte. */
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
