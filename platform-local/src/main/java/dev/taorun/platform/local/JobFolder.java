package dev.taorun.platform.local;

import static java.util.Objects.requireNonNull;

import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.spi.JobDescription;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Observation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The state of one local job.
 *
 * <pre>
 * job.properties   the job's description; written last, so a job without it does not exist
 * files/           the files that were shipped with it
 * stop, canceled   flag files: stop tells the ranks to stop, and canceled marks a cancel
 * rank-N/          see {@link RankFolder}
 * </pre>
 */
record JobFolder(JobId id, Path path) {

  private static final String DESCRIPTION = "job.properties";
  private static final String CANCELED = "canceled";

  static List<JobId> idsIn(Path stateDirectory) throws IOException {
    if (!Files.isDirectory(stateDirectory)) {
      return List.of();
    }
    try (Stream<Path> folders = Files.list(stateDirectory)) {
      return folders
          .filter(folder -> Files.exists(folder.resolve(DESCRIPTION)))
          .map(folder -> folder.getFileName().toString())
          .filter(name -> name.matches("[a-z][-a-z0-9]{0,61}[a-z0-9]"))
          .map(JobId::new)
          .toList();
    }
  }

  Path files() {
    return path.resolve("files");
  }

  RankFolder rank(int rank) {
    return new RankFolder(id, rank, path.resolve("rank-" + rank));
  }

  void create(Launch launch) throws IOException {
    Files.createDirectories(requireNonNull(path.getParent()));
    Files.createDirectory(
        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    for (Launch.ShippedFile shipped : launch.files()) {
      Path file = files().resolve(shipped.path());
      Files.createDirectories(requireNonNull(file.getParent()));
      Files.write(file, shipped.content());
      Files.setPosixFilePermissions(
          file,
          PosixFilePermissions.fromString(shipped.isExecutable() ? "rwxr-xr-x" : "rw-r--r--"));
    }
    for (int rank = 0; rank < launch.job().numNodes(); rank++) {
      rank(rank).create();
    }
  }

  void publish(Launch launch) throws IOException {
    Path draft =
        Files.writeString(path.resolve(DESCRIPTION + ".tmp"), JobDescription.write(launch, false));
    Files.move(draft, path.resolve(DESCRIPTION), StandardCopyOption.ATOMIC_MOVE);
  }

  /**
   * Removes the folder, which also stops any running rank. Returns a remark for the user if
   * something could not be removed.
   */
  String discard() {
    try (Stream<Path> tree = Files.walk(path)) {
      for (Path entry : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(entry);
      }
      return "";
    } catch (IOException e) {
      return Files.exists(path) ? ". Remove " + path + " by hand." : "";
    }
  }

  Optional<Observation> observe() throws IOException {
    Observation described;
    try {
      described = JobDescription.read(id, Files.readString(path.resolve(DESCRIPTION)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
    Observation.Builder job = described.toBuilder();
    // The descriptions of release 0.1.0 do not say this.
    job.hasRunner(Files.exists(rank(0).path().resolve("runner-log")));
    for (int rank = 0; rank < described.numNodes(); rank++) {
      job.rank(rank(rank).observe(described.createdAt()));
    }
    // Read this after the ranks, so that a rank that a cancel ended is never mistaken for a
    // failure.
    RankFolder.modifiedAt(path.resolve(CANCELED))
        .ifPresent(time -> job.verdict(JobState.CANCELED).finishedAt(time));
    return Optional.of(job.build());
  }

  boolean isCanceled() {
    return Files.exists(path.resolve(CANCELED));
  }

  /** Returns false if there is no such job. */
  boolean cancel() throws IOException {
    if (!Files.isDirectory(path)) {
      return false;
    }
    Files.write(path.resolve(CANCELED), new byte[0]);
    Files.write(path.resolve("stop"), new byte[0]);
    return true;
  }
}
