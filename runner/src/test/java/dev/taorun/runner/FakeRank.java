package dev.taorun.runner;

import dev.taorun.internal.protocol.Removal;
import dev.taorun.internal.protocol.Timeline;
import dev.taorun.internal.transfer.Retry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * One rank of a {@link FakeJob}, with the real uploader and restorer. A test plays the part of the
 * command, and this class plays the wrapper. File names are relative to {@code /results}.
 */
final class FakeRank {
  final RankContext context;

  private final FakeJob job;
  private final Set<String> openFiles = new HashSet<>();
  private final List<Removal> removals = new ArrayList<>();
  private Optional<OutputUploader> uploader = Optional.empty();
  private volatile boolean terminated;
  private boolean overloaded;
  private Optional<Writers> writers = Optional.empty();
  private Runnable lease = () -> {};
  private Instant lastWrite = Instant.now().minusSeconds(60);

  private interface DiskAccess<T> {
    T call() throws IOException;
  }

  FakeRank(FakeJob job, RankContext context) {
    this.job = job;
    this.context = context;
  }

  Restorer restorer() {
    return new Restorer(context);
  }

  /** Starts the command in this attempt. */
  FakeRank begin(int attempt) {
    // A real command starts well before its first write, and file times are coarse.
    onDisk(
        () ->
            Files.setLastModifiedTime(
                Files.writeString(context.control().log().resolveSibling("ready"), "0"),
                FileTime.from(lastWrite)));
    startRunner(attempt, false);
    return this;
  }

  /** Ends the command, after leaving an empty control file of this name. */
  void exit(String mark) {
    onDisk(() -> Files.writeString(context.control().root().resolve(mark), ""));
    onDisk(() -> Files.writeString(context.control().root().resolve("exit"), "0 none 0\n"));
  }

  /** The job's container dies without a word, and the runner gets SIGTERM. */
  void dieSilently() {
    terminated = true;
  }

  /** The same pod, once its wrapper has started again. */
  FakeRank inNextRound() {
    return new FakeRank(
        job,
        new RankContext(
            context.plan(),
            context.rank(),
            context.scratch(),
            context.stores(),
            context.control().createNext()));
  }

  /** Replaces the runner's process in the first attempt. The disk stays as it is. */
  void restartRunner() {
    startRunner(1, true);
  }

  private void startRunner(int attempt, boolean restarted) {
    writers = Optional.of(new Writers(context, this::census));
    OutputUploader.Watchers watchers =
        new OutputUploader.Watchers(
            job.storeClock,
            writers.get(),
            new PendingFiles(context::say),
            () -> removals,
            () -> terminated);
    uploader =
        Optional.of(
            new OutputUploader(
                context,
                context.results().orElseThrow().inAttempt(attempt),
                watchers,
                restarted,
                () -> lease.run()));
    uploader.get().begin(Retry.NEVER);
  }

  /** Returns a look for a finished save, which is taken a second after the last. */
  BooleanSupplier watchSaves() {
    FakeClock clock = new FakeClock();
    Writers writers = new Writers(context, this::census);
    SaveWatch watch = new SaveWatch(clock, uploader.orElseThrow()::unstoredCheckpoints, writers);
    return () -> {
      clock.advance(1);
      writers.takeCensus();
      return watch.seesFinishedSave();
    };
  }

  /** Sets whether the wrapper is too slow to answer a census. */
  void overloaded(boolean now) {
    overloaded = now;
  }

  private Optional<String> census() {
    if (overloaded) {
      return Optional.empty();
    }
    StringBuilder report = new StringBuilder("/proc/7/\n");
    openFiles.forEach(identity -> report.append("/proc/7/fd/3 ").append(identity).append('\n'));
    return Optional.of(report.toString());
  }

  /** Sets the check that the uploader makes before it writes. */
  void lease(Runnable check) {
    lease = check;
  }

  OutputUploader.Report upload(UploadPolicy.Phase phase, long time) {
    return uploader.orElseThrow().upload(phase, time, Retry.NEVER);
  }

  void earlyPass() {
    uploader.orElseThrow().uploadEarly(job.nextMoment());
  }

  OutputUploader.Report lastPass(UploadPolicy.Phase phase) {
    job.nextMoment();
    return upload(phase, Timeline.END);
  }

  Path path(String name) {
    return context.pathOf("root/results/" + name);
  }

  /** Writes a file in place and closes it. Each write gets a later time than the one before. */
  void write(String name, String text) {
    Path file = path(name);
    lastWrite = lastWrite.plusMillis(10);
    onDisk(() -> Files.createDirectories(file.resolveSibling("")));
    onDisk(
        () -> Files.setLastModifiedTime(Files.writeString(file, text), FileTime.from(lastWrite)));
    openFiles.remove(identityOf(file));
  }

  /** Writes the start of a file, and keeps the file open. */
  void beginWriting(String name, String text) {
    write(name, text);
    openFiles.add(identityOf(path(name)));
  }

  /** Closes the file without a write, and lets the runner's watch of the writers see that. */
  void close(String name) {
    openFiles.remove(identityOf(path(name)));
    writers.orElseThrow().takeCensus();
  }

  void link(String name, String target) {
    onDisk(() -> Files.deleteIfExists(path(name)));
    onDisk(() -> Files.createSymbolicLink(path(name), Path.of(target)));
  }

  /** Deletes a file or a folder. On rank 0 a folder's deletion is reported, as by FolderWatch. */
  void delete(String name) {
    if (context.rank() == 0 && Files.isDirectory(path(name))) {
      removals.add(new Removal("results/" + name, job.nextMoment(), Optional.empty()));
    }
    below(name).stream()
        .sorted(Comparator.reverseOrder())
        .forEach(file -> onDisk(() -> Files.deleteIfExists(file)));
  }

  /** The text of each regular file in the output, by its name. */
  Map<String, String> files() {
    Map<String, String> files = new TreeMap<>();
    for (Path file : below("")) {
      if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
        files.put(path("").relativize(file).toString(), onDisk(() -> Files.readString(file)));
      }
    }
    return files;
  }

  /** All that the runner has written for the job's log. */
  String messages() {
    return onDisk(() -> Files.readString(context.control().root().resolve("messages")));
  }

  private List<Path> below(String name) {
    try (Stream<Path> files = Files.walk(path(name))) {
      return files.toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String identityOf(Path file) {
    return onDisk(() -> Stamp.of(file)).orElseThrow().identity();
  }

  private static <T> T onDisk(DiskAccess<T> access) {
    try {
      return access.call();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
