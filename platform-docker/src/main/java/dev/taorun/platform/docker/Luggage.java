package dev.taorun.platform.docker;

import static java.util.Objects.requireNonNull;

import dev.taorun.PlatformException;
import dev.taorun.model.JobId;
import dev.taorun.model.Location;
import dev.taorun.spi.Bash;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Launch;
import dev.taorun.spi.PlatformContext;
import dev.taorun.spi.Shell;
import dev.taorun.spi.StorageBackend;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The files of this machine that a job writes. They are in the job's volume while it runs, and are
 * brought home once it has ended. Until then, a note under {@code TAORUN_HOME} has the runner's
 * image and their paths.
 */
final class Luggage {
  private final Docker docker;
  private final PlatformContext context;
  private final Map<JobId, Shell> helpers = new ConcurrentHashMap<>();

  Luggage(Docker docker, PlatformContext context) {
    this.docker = docker;
    this.context = context;
  }

  /** Packs what the runner reads, and the records that core has put in the job's results. */
  void pack(Launch launch, Launch.Sidecar runner, Parcel parcel) throws IOException {
    parcel.folder(Containers.CLIENT_FILES);
    for (String path :
        pathsOf(Stream.concat(runner.sources().stream(), launch.resultsDir().stream()))) {
      parcel.tree(Containers.CLIENT_FILES + path, Path.of(path));
    }
    List<String> written = pathsOf(runner.destinations().stream());
    if (!written.isEmpty()) {
      Files.createDirectories(context.stateDirectory());
      Files.writeString(noteOf(launch.id()), runner.image() + "\0" + String.join("\0", written));
    }
  }

  /**
   * The job's files, unless they are at home. A container of its own serves them, since the job's
   * may end at any moment.
   */
  Optional<StorageBackend.Store> files(JobId id) {
    return note(id).map(note -> helper(id, note.get(0)).files(Containers.CLIENT_FILES));
  }

  /**
   * For a job whose containers have all stopped. The files then belong to the user, and the
   * volume's copy is removed.
   */
  synchronized void bringHome(JobId id, Container door) {
    Optional<List<String>> note = note(id);
    if (note.isEmpty()) {
      return;
    }
    // Another process may be doing the same, and must not find the volume emptied under its hands.
    try (FileChannel lock =
        FileChannel.open(
            context.stateDirectory().resolve("lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      lock.lock();
      if (Files.exists(noteOf(id))) {
        Shell volume = helper(id, note.get().get(0));
        // The job need not have written every output.
        note.get().stream()
            .skip(1)
            .filter(
                path ->
                    volume.run("test -e " + Bash.quote(Containers.CLIENT_FILES + path)).exitCode()
                        == 0)
            .forEach(path -> fetch(door, path));
        Files.delete(noteOf(id));
        volume.run("rm -rf " + Containers.JOB_FOLDER + "/{client,files,*.secrets}");
      }
    } catch (IOException e) {
      throw PlatformException.refused(
          "Cannot fetch the results of " + id + ": " + IoErrors.describe(e), e);
    } finally {
      release(id);
    }
  }

  void forget(JobId id) {
    release(id);
    noteOf(id).toFile().delete();
  }

  void close() {
    helpers.keySet().forEach(this::release);
  }

  private void fetch(Container from, String path) {
    Parcel.receive(
        docker,
        from.id(),
        Containers.CLIENT_FILES + path,
        (name, content) -> {
          Path file = Path.of(path, name).normalize();
          if (!file.startsWith(path)) {
            throw new IOException(name + " lies outside " + path);
          }
          Files.createDirectories(requireNonNull(file.getParent()));
          Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING);
        });
  }

  private Shell helper(JobId id, String image) {
    return helpers.computeIfAbsent(
        id,
        unused ->
            new Shell(
                "the volume of " + id,
                docker.command(
                    List.of(
                        "run",
                        "--rm",
                        "--interactive",
                        "--network=none",
                        "--user=0",
                        "--log-driver=none",
                        "--volume=" + Containers.volumeOf(id) + ":" + Containers.JOB_FOLDER,
                        "--entrypoint=/bin/bash",
                        "--",
                        image,
                        "-s")),
                docker.environment()));
  }

  private void release(JobId id) {
    Optional.ofNullable(helpers.remove(id)).ifPresent(Shell::close);
  }

  private Optional<List<String>> note(JobId id) {
    try {
      return Optional.of(List.of(Files.readString(noteOf(id)).split("\0")));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw PlatformException.refused("Cannot read " + IoErrors.describe(e), e);
    }
  }

  private Path noteOf(JobId id) {
    return context.stateDirectory().resolve(id + ".away");
  }

  private static List<String> pathsOf(Stream<Location> locations) {
    return locations
        .filter(location -> location.scheme().equals("file"))
        .map(location -> Path.of("/", location.path()).normalize().toString())
        .distinct()
        .toList();
  }
}
