package dev.taorun.runner;

import static java.util.Comparator.comparing;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.LinkList;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.model.Location;
import dev.taorun.model.TransferProgress;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Uploads what has changed in a rank's outputs. A pass that finds no change asks the store nothing.
 */
final class OutputUploader {
  static final String PARTIAL_SUFFIX = ".partial";

  private static final int THREADS = 16;

  /** For a file that something still changes after the command has ended. */
  private static final int LAST_TRIES = 5;

  private final RankContext context;
  private final ResultsLayout layout;
  private final Restorer restorer;
  private final Runnable requireRight;
  private final Map<Location, Stored> stored = new ConcurrentHashMap<>();
  private Map<String, String> storedLinks = Map.of();
  private Optional<OutputScan.OutputFile> statusFile = Optional.empty();
  private boolean mustRecall;

  /** A stored copy. Of one from before a restart, only the size is known. */
  private record Stored(Stamp stamp, long fingerprint) {}

  private record Candidate(Location location, OutputScan.OutputFile file) {}

  /**
   * Makes an uploader.
   *
   * @param mayHaveStored whether an earlier runner or attempt may have stored some of the outputs
   * @param requireRight throws once this attempt may write no more
   */
  OutputUploader(
      RankContext context,
      ResultsLayout layout,
      boolean mayHaveStored,
      Restorer restorer,
      Runnable requireRight) {
    this.restorer = restorer;
    this.requireRight = requireRight;
    this.context = context;
    this.layout = layout;
    this.mustRecall = mayHaveStored;
  }

  /** TAO's status file, as the last pass saw it; the newest, if there are several. */
  Optional<OutputScan.OutputFile> statusFile() {
    return statusFile;
  }

  void upload(UploadPolicy.Phase phase, Retry retry) {
    if (mustRecall) {
      retry.run(this::recall);
      mustRecall = false;
    }
    List<Candidate> all = new ArrayList<>();
    Map<String, String> links = new HashMap<>();
    context.plan().outputs().forEach(output -> scan(output, phase, all, links));

    statusFile =
        all.stream()
            .map(Candidate::file)
            .filter(file -> file.path().endsWith("status.json"))
            .max(comparing(file -> file.stamp().modifiedAt()));

    // Newest first: when time runs out, the latest checkpoint matters most.
    List<Candidate> changed =
        all.stream()
            .filter(this::hasChanged)
            .sorted(comparing((Candidate file) -> file.file().stamp().modifiedAt()).reversed())
            .toList();
    Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
    Parallel.forEach(
        changed, THREADS, candidate -> uploadOrNote(candidate, phase, retry, failures));
    // After the files, so that no stored link points to a file that is not stored yet.
    if (!links.equals(storedLinks)) {
      retry.run(requireRight);
      retry.run(
          () -> context.stores().write(layout.links(context.rank()), new LinkList(links).encode()));
      storedLinks = links;
    }
    if (!failures.isEmpty()) {
      throw failures.element();
    }
    if (phase != UploadPolicy.Phase.RUNNING && !context.plan().outputs().isEmpty()) {
      long bytes = all.stream().mapToLong(candidate -> candidate.file().stamp().size()).sum();
      context
          .control()
          .say("outputs are stored: " + new TransferProgress(all.size(), all.size(), bytes, bytes));
    }
  }

  private void scan(
      RunnerPlan.Upload output,
      UploadPolicy.Phase phase,
      List<Candidate> files,
      Map<String, String> links) {
    Path root = context.pathOf(output.place());
    Location destination = layout.destination(output.output(), context.rank());
    OutputScan scan;
    try {
      scan =
          OutputScan.of(root, output.path().startsWith("/") ? FileNames.path(output.path()) : root);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    scan.files()
        .forEach(
            (name, file) ->
                files.add(
                    new Candidate(name.isEmpty() ? destination : destination.resolve(name), file)));
    scan.links()
        .forEach(
            (name, target) -> {
              if (context.rank() == 0
                  || !restorer.hasRestoredLink(output.output().name() + "/" + name, target)) {
                links.put(
                    ResultsLayout.pathOf(output.output(), context.rank()) + "/" + name, target);
              }
            });
    if (phase != UploadPolicy.Phase.RUNNING) {
      scan.warnings().forEach(context.control()::say);
      if (scan.files().isEmpty() && context.rank() == 0) {
        context.control().say("the command wrote nothing to the output " + output.path());
      }
    }
  }

  private boolean hasChanged(Candidate candidate) {
    Stored copy = stored.get(candidate.location());
    return (copy == null || !copy.stamp().equals(candidate.file().stamp()))
        && !restorer.isAlreadyStored(candidate.file());
  }

  /** One bad file must not cost the others. A store that is gone ends the pass. */
  private void uploadOrNote(
      Candidate candidate,
      UploadPolicy.Phase phase,
      Retry retry,
      Queue<RuntimeException> failures) {
    try {
      for (int tries = 1;
          !retry.call(() -> upload(candidate, phase)) && phase != UploadPolicy.Phase.RUNNING;
          tries++) {
        if (tries == LAST_TRIES) {
          throw StorageException.refused(
              "Cannot store " + candidate.location() + ": some process keeps changing the file",
              null);
        }
      }
    } catch (StorageException e) {
      if (e.isUnreachable()) {
        throw e;
      }
      failures.add(e);
    } catch (UncheckedIOException e) {
      failures.add(e);
    }
  }

  /** Returns false if the file changed under the upload, which then stored nothing. */
  private boolean upload(Candidate candidate, UploadPolicy.Phase phase) {
    try (Snapshot file = Snapshot.open(candidate.file().path())) {
      UploadPolicy.Action action =
          UploadPolicy.decide(describe(file, stored.get(candidate.location())), phase);
      if (action == UploadPolicy.Action.WAIT) {
        return true;
      }
      Location own = candidate.location();
      Location location =
          action == UploadPolicy.Action.STORE
              ? own
              : new Location(own.scheme(), own.authority(), own.path() + PARTIAL_SUFFIX);
      if (!write(location, file)) {
        return false;
      }
      if (action == UploadPolicy.Action.STORE) {
        stored.put(own, new Stored(file.stamp(), file.fingerprint()));
      } else {
        context.control().say("a file may be half-written, so it is stored as " + location);
      }
      return true;
    } catch (NoSuchFileException e) {
      // The job has deleted it since the scan.
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean write(Location location, Snapshot file) throws IOException {
    requireRight.run();
    try {
      context.stores().of(location).write(location, file.checkedBy(requireRight));
      return true;
    } catch (StorageException | UncheckedIOException e) {
      if (file.hasChanged()) {
        return false;
      }
      throw e;
    }
  }

  private static UploadPolicy.Change describe(Snapshot file, @Nullable Stored copy)
      throws IOException {
    long storedSize = copy == null ? 0 : copy.stamp().size();
    boolean appended =
        copy != null
            && storedSize > 0
            && file.size() > storedSize
            && file.fingerprintAt(storedSize) == copy.fingerprint();
    Duration age = Duration.between(file.stamp().modifiedAt(), Instant.now());
    return new UploadPolicy.Change(
        file.size(),
        age.isNegative() ? Duration.ZERO : age,
        Completeness.of(file),
        storedSize,
        appended);
  }

  /** Learns the sizes of what an earlier life of this runner stored, so as to protect it still. */
  private void recall() {
    for (RunnerPlan.Upload output : context.plan().outputs()) {
      Location destination = layout.destination(output.output(), context.rank());
      Stream.concat(
              context.stores().list(destination).stream(),
              context.stores().of(destination).stat(destination).stream())
          .forEach(
              object ->
                  stored.put(
                      object.location(),
                      new Stored(new Stamp(object.size(), Instant.EPOCH, 0), -1)));
    }
  }
}
