package dev.taorun.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.PlatformException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/**
 * What an {@link Observation} repeats of a {@link Launch}, as text, for a platform that has no
 * objects of its own in which to keep it. The text is ASCII, holds no secret, and has a format
 * version.
 *
 * @since 0.2.0
 */
public final class JobDescription {
  private static final String FORMAT_VERSION = "1";
  private static final String LABEL_PREFIX = "label.";

  private JobDescription() {}

  /**
   * Describes a job that is created now.
   *
   * @param allocates whether the platform gives the job its own GPUs, and enforces its memory
   */
  public static String write(Launch launch, boolean allocates) {
    JobSpec job = launch.job();
    Properties keys = new Properties();
    keys.setProperty("format_version", FORMAT_VERSION);
    keys.setProperty("num_nodes", Integer.toString(job.numNodes()));
    keys.setProperty("created_at", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
    keys.setProperty("has_runner", Boolean.toString(launch.runner().isPresent()));
    job.labels().forEach((key, value) -> keys.setProperty(LABEL_PREFIX + key, value));
    launch.resultsDir().ifPresent(folder -> keys.setProperty("results_dir", folder.toString()));
    if (allocates) {
      keys.setProperty("gpu_count", Integer.toString(job.gpuCount()));
      job.memory().ifPresent(size -> keys.setProperty("memory", size));
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      keys.store(text, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString(UTF_8);
  }

  /**
   * Returns the job without its ranks.
   *
   * @throws PlatformException if a later release wrote the text
   */
  public static Observation read(JobId id, String text) {
    Properties keys = new Properties();
    try {
      keys.load(new StringReader(text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!FORMAT_VERSION.equals(keys.getProperty("format_version"))) {
      throw PlatformException.refused(
          "Job " + id + " has a format that this taorun does not know; upgrade taorun.");
    }
    Observation.Builder job =
        Observation.builder(
                id,
                Integer.parseInt(keys.getProperty("num_nodes")),
                Instant.parse(keys.getProperty("created_at")))
            .hasRunner(Boolean.parseBoolean(keys.getProperty("has_runner")));
    Optional.ofNullable(keys.getProperty("results_dir"))
        .map(Location::parse)
        .ifPresent(job::resultsDir);
    Optional.ofNullable(keys.getProperty("gpu_count"))
        .map(Integer::valueOf)
        .ifPresent(job::gpuCount);
    Optional.ofNullable(keys.getProperty("memory")).ifPresent(job::memoryLimit);
    keys.stringPropertyNames().stream()
        .filter(name -> name.startsWith(LABEL_PREFIX))
        .sorted()
        .forEach(
            name ->
                job.labels(Map.of(name.substring(LABEL_PREFIX.length()), keys.getProperty(name))));
    return job.build();
  }
}
