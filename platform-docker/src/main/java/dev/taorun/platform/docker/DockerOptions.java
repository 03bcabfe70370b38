package dev.taorun.platform.docker;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import dev.taorun.spi.Option;
import dev.taorun.spi.Values;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A job's block {@code options.docker}. */
record DockerOptions(JobSpec job) {
  private static final Option<List<String>> VOLUMES =
      Option.of(
          "volumes",
          "Folders of the daemon's machine, or volumes, to mount, each as SOURCE:TARGET[:ro]",
          value ->
              eachLike(
                  value,
                  "[^:]+:/[^:]*(:r[ow])?",
                  "SOURCE:TARGET or SOURCE:TARGET:ro, with an absolute TARGET"));
  private static final Option<String> USER =
      Option.text("user", "The user of the ranks, such as 1000:1000. Default: the image's");
  private static final Option<String> NETWORK =
      Option.text(
          "network", "An existing network, or host. Default: a new one for a job of several ranks");
  private static final Option<List<String>> GPUS =
      Option.of(
          "gpus",
          "The ids of the GPUs that the job may use. Default: all",
          value -> eachLike(value, "\\w[\\w:/-]*", "ids such as 0 or GPU-3a1f"));
  private static final Option<Duration> GRACE_PERIOD =
      Option.duration(
          "grace_period",
          "The time from SIGTERM to the end of a rank; the command gets half. Default 5m");

  static final List<Option<?>> ALL = List.of(VOLUMES, USER, NETWORK, GPUS, GRACE_PERIOD);

  List<String> volumes() {
    return VOLUMES.read(job, DockerPlatform.ID).orElse(List.of());
  }

  Optional<String> user() {
    return USER.read(job, DockerPlatform.ID);
  }

  Optional<String> network() {
    return NETWORK.read(job, DockerPlatform.ID);
  }

  boolean usesHostNetwork() {
    return network().equals(Optional.of("host"));
  }

  /** A daemon has room for only some thirty networks, and a sole rank needs none. */
  boolean needsOwnNetwork() {
    return network().isEmpty() && job.numNodes() > 1;
  }

  Optional<List<String>> gpus() {
    return GPUS.read(job, DockerPlatform.ID);
  }

  Duration gracePeriod() {
    return GRACE_PERIOD.read(job, DockerPlatform.ID).orElse(Duration.ofMinutes(5));
  }

  private static List<String> eachLike(Value value, String form, String rule) {
    List<String> items = Values.texts(value);
    for (String item : items) {
      if (!item.matches(form)) {
        throw new IllegalArgumentException("must list " + rule + ", not '" + item + "'");
      }
    }
    return items;
  }
}
