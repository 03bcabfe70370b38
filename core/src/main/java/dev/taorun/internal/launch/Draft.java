package dev.taorun.internal.launch;

import dev.taorun.internal.bundle.Archive;
import dev.taorun.internal.tao.ActionResolver;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Origin;
import dev.taorun.spi.Placement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A launch while it is being planned: what the planners add to. */
public final class Draft implements AutoCloseable {
  /** With the secret variables, shipped files must fit one Kubernetes Secret of 1 MiB. */
  private static final int MAX_SHIPPED_BYTES = 768 * 1024;

  private final JobId id;
  private final JobSpec submitted;
  private final Origin origin;
  private final ActionResolver.Resolved resolved;
  private final Placement placement;
  private final Set<Capability> capabilities;
  private final List<Launch.ShippedFile> files = new ArrayList<>();
  private final List<Archive> archives = new ArrayList<>();

  private boolean probe;

  public Draft(
      JobId id,
      JobSpec submitted,
      Origin origin,
      ActionResolver.Resolved resolved,
      Placement placement,
      Set<Capability> capabilities) {
    this.id = id;
    this.submitted = submitted;
    this.origin = origin;
    this.resolved = resolved;
    this.placement = placement;
    this.capabilities = capabilities;
  }

  /** Makes this a launch whose runner only tries the stores, and moves nothing. */
  public Draft asProbe() {
    probe = true;
    return this;
  }

  boolean isProbe() {
    return probe;
  }

  public JobId id() {
    return id;
  }

  /** The job before the policies, and before its action was resolved. */
  JobSpec submitted() {
    return submitted;
  }

  Origin origin() {
    return origin;
  }

  public JobSpec job() {
    return resolved.job();
  }

  ActionResolver.Resolved resolved() {
    return resolved;
  }

  Placement placement() {
    return placement;
  }

  boolean can(Capability capability) {
    return capabilities.contains(capability);
  }

  long roomForFiles() {
    return MAX_SHIPPED_BYTES - files.stream().mapToLong(file -> file.content().length).sum();
  }

  /** Returns where the ranks will find the file. */
  String ship(String path, byte[] content, boolean executable, boolean secret) {
    files.add(new PlannedLaunch.PlannedFile(path, content, executable, secret));
    return placement.filesDirectory() + "/" + path;
  }

  List<Launch.ShippedFile> files() {
    return List.copyOf(files);
  }

  /** Notes an archive that must be stored under the results root before the job starts. */
  Archive attach(Archive archive) {
    archives.add(archive);
    return archive;
  }

  public List<Archive> archives() {
    return archives;
  }

  @Override
  public void close() {
    archives.forEach(Archive::close);
  }
}
