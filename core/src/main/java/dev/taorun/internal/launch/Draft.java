package dev.taorun.internal.launch;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.tao.ActionResolver;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.internal.transfer.FileStorage;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Origin;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Platform;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Holds a validated job and everything that the planners need to turn it into a {@link Launch}.
 *
 * @param submitted the job before the policies were applied and its action was resolved
 * @param isProbe whether the runner only tries the job's stores, for {@code doctor}
 * @param files the files to ship. This is the only mutable part, because the planners add to it
 */
public record Draft(
    JobId id,
    Instant createdAt,
    JobSpec submitted,
    Origin origin,
    ActionResolver.Resolved resolved,
    Optional<Workdir> workdir,
    Platform platform,
    Placement placement,
    boolean isProbe,
    List<Launch.ShippedFile> files) {
  public JobSpec job() {
    return resolved.job();
  }

  public Draft with(ActionResolver.Resolved changed) {
    return new Draft(
        id, createdAt, submitted, origin, changed, workdir, platform, placement, isProbe, files);
  }

  boolean can(Capability capability) {
    return platform.capabilities().contains(capability);
  }

  boolean runsImages() {
    return platform.runsImages(job());
  }

  /** Whether the runner cannot use the Java and the jars of this machine. */
  boolean runnerIsElsewhere() {
    return runsImages() || placement.bareRunnerScratch().isPresent();
  }

  boolean isolatesRanks() {
    return platform.isolatesRanks(job());
  }

  /** Whether the location is a folder that the ranks can see and the client cannot. */
  public boolean isOnVolume(Location location) {
    return !platform.clientSeesJobFolders() && location.scheme().equals(FileStorage.SCHEME);
  }

  /**
   * Refuses a {@code file://} location that the ranks could not find, or whose files would be lost
   * when the job ends.
   */
  public Location requireReachable(String key, Location location) {
    Path path = FileNames.path("/" + location.path()).normalize();
    if (isOnVolume(location)
        && placement.sharedFolders().stream().map(FileNames::path).noneMatch(path::startsWith)) {
      throw new InvalidInputException(
          key,
          "'%s' is on none of the job's volumes, and a rank cannot reach this machine; mount a volume there, or use an object store or --platform local"
              .formatted(location));
    }
    return location;
  }

  /**
   * The limit on the total size of the shipped files. It follows the limit on secrets, because any
   * of them may be secret.
   */
  int maxShippedKibibytes() {
    return platform.maxSecretBytes() / 4 * 3 / 1024;
  }

  long roomForFiles() {
    return maxShippedKibibytes() * 1024L
        - files.stream().mapToLong(file -> file.content().length).sum();
  }

  /** Adds a file to the launch, and returns where the ranks will find it. */
  String ship(String path, byte[] content, boolean executable, boolean secret) {
    files.add(new PlannedLaunch.PlannedFile(path, content, executable, secret));
    return placement.filesDirectory() + "/" + path;
  }
}
