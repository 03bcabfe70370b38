package dev.taorun.spi;

/** Something that a platform does. Core asks for these, never for a platform's id. */
public record Capability(String name) {
  /**
   * Ranks run in containers, on machines whose files the client cannot see. A platform of which
   * only part of this is true overrides {@link Platform#runsImages}, {@link Platform#isolatesRanks}
   * or {@link Platform#clientSeesJobFolders}.
   */
  public static final Capability CONTAINERS = new Capability("containers");

  /**
   * It can run a {@link Launch.Sidecar}, and gives the scratch folder a writable {@code control}
   * folder before the rank starts. Jobs that move data need this.
   */
  public static final Capability SIDECARS = new Capability("sidecars");

  /** Logs stay readable after the job has ended, so the history need not keep their tails. */
  public static final Capability DURABLE_LOGS = new Capability("durable-logs");

  /**
   * It replaces a rank that ends with a failure, up to {@code retries} times {@code num_nodes} in
   * all. Elsewhere {@code retries} has no effect. See {@link Launch#restartsTogether}.
   */
  public static final Capability RESTARTS = new Capability("restarts");

  /**
   * It keeps each job's {@link Origin}, and {@link Platform#vet} guards the host's rights. Remote
   * callers can use no other platform.
   */
  public static final Capability REMOTE_CALLERS = new Capability("remote-callers");

  // Written out, because linking a record's own would cost every command some 20 ms.
  @Override
  public boolean equals(Object other) {
    return other instanceof Capability that && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}
