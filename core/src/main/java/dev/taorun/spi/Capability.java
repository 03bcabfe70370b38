package dev.taorun.spi;

/**
 * A feature that a platform supports. Core decides by capabilities, and never by a platform's id.
 */
public record Capability(String name) {
  /**
   * Ranks run in containers, on machines whose files the client cannot see. A platform of which
   * only part of this is true overrides {@link Platform#runsImages}, {@link Platform#isolatesRanks}
   * or {@link Platform#clientSeesJobFolders}.
   */
  public static final Capability CONTAINERS = new Capability("containers");

  /**
   * The platform can run a {@link Launch.Sidecar}, and creates a writable {@code control} folder in
   * the scratch folder before the rank starts. Jobs that move data need this.
   */
  public static final Capability SIDECARS = new Capability("sidecars");

  /** Logs stay readable after the job has ended, so the history need not keep their tails. */
  public static final Capability DURABLE_LOGS = new Capability("durable-logs");

  /**
   * The platform replaces a rank that ends with a failure, up to {@code retries} times {@code
   * num_nodes} replacements in all. Without this capability, {@code retries} has no effect. See
   * {@link Launch#restartsTogether}.
   */
  public static final Capability RESTARTS = new Capability("restarts");

  /**
   * The platform stores each job's {@link Origin}, and its {@link Platform#vet} keeps jobs from
   * using the host's privileges. Remote callers can use only such platforms.
   */
  public static final Capability REMOTE_CALLERS = new Capability("remote-callers");

  /**
   * The platform implements {@link Platform.Session#exec}.
   *
   * @since 0.2.0
   */
  public static final Capability EXEC = new Capability("exec");

  /**
   * The platform implements {@link Platform.Session#tunnel}.
   *
   * @since 0.2.0
   */
  public static final Capability FORWARD = new Capability("forward");

  /**
   * The platform has {@link #RESTARTS}, and runs a job of which only {@link Launch#leastNodes}
   * ranks have room. Without this capability, {@code min_nodes} has no effect.
   *
   * @since 0.2.0
   */
  public static final Capability ELASTIC = new Capability("elastic");

  // These are written by hand, because bootstrapping a record's generated equals and hashCode would
  // add about 20 ms to every command.
  @Override
  public boolean equals(Object other) {
    return other instanceof Capability that && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}
