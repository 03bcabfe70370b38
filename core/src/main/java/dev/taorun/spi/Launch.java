package dev.taorun.spi;

import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import java.util.List;
import java.util.Map;

/** A job made ready for a platform. Core implements this. */
public interface Launch {
  JobId id();

  /**
   * The validated job, for its size, resources, labels and options. What to run and with which
   * variables comes from {@link #main}, never from here.
   */
  JobSpec job();

  /** What every rank runs, in the job's image. */
  Program main();

  /** What every rank must find under {@link Placement#filesDirectory}. Under 1 MiB in all. */
  List<ShippedFile> files();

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
