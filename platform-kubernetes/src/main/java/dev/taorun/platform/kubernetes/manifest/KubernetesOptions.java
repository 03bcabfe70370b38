package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import dev.taorun.spi.Option;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The keys under {@code options.kubernetes}, and their values for one job. */
public record KubernetesOptions(JobSpec job) {
  public static final String PLATFORM_ID = "kubernetes";

  private static final Option<Duration> GRACE_PERIOD =
      Option.duration(
          "grace_period",
          "The time from SIGTERM to the end of a pod; the command gets half. Default 5m");
  private static final Option<Duration> PEER_TIMEOUT =
      Option.duration(
          "peer_timeout", "How long a rank waits for the others to start; 0 for ever. Default 30m");
  private static final Option<Duration> TTL =
      Option.duration("ttl", "How long an ended Job and its pods stay. Default 1h");

  private static final Option<String> SERVICE_ACCOUNT =
      Option.of(
          "service_account",
          "The pods' service account, with which they can log in to S3 by themselves",
          KubernetesOptions::objectName);

  private static final Option<Boolean> CHECK_CAPACITY =
      Option.flag(
          "check_capacity",
          "Whether to refuse a job that no nodes could hold; false for pools that scale from zero");

  public static final List<Option<?>> ALL =
      List.of(GRACE_PERIOD, PEER_TIMEOUT, TTL, SERVICE_ACCOUNT, CHECK_CAPACITY);

  public boolean checksCapacity() {
    return CHECK_CAPACITY.read(job, PLATFORM_ID).orElse(true);
  }

  Optional<String> serviceAccount() {
    return SERVICE_ACCOUNT.read(job, PLATFORM_ID);
  }

  private static String objectName(Value value) {
    if (value instanceof Value.Scalar name && NamingRules.isObjectName(name.text())) {
      return name.text();
    }
    throw new IllegalArgumentException(
        "must be a name of lower-case letters, digits, dashes and dots");
  }

  Duration gracePeriod() {
    return GRACE_PERIOD.read(job, PLATFORM_ID).orElse(Duration.ofMinutes(5));
  }

  Optional<Duration> peerTimeout() {
    return PEER_TIMEOUT.read(job, PLATFORM_ID);
  }

  Duration ttl() {
    return TTL.read(job, PLATFORM_ID).orElse(Duration.ofHours(1));
  }
}
