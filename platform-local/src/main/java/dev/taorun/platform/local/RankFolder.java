package dev.taorun.platform.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.model.JobId;
import dev.taorun.model.Reason;
import dev.taorun.spi.LogFile;
import dev.taorun.spi.RankObservation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * The state of one local rank.
 *
 * <pre>
 * work/     where the command runs
 * control/  where the wrapper and the runner talk
 * log       what it printed; runner-log is the runner's own output
 * pid       its supervisor's process id
 * stopped   a flag: it was sent SIGTERM
 * report    the wrapper's report of why the rank failed
 * exit      its exit code, once it has ended
 * </pre>
 */
record RankFolder(JobId jobId, int rank, Path path) {
  static final String REPORT = "report";

  /** The kernel's start time of a process and the time of a file can disagree by this much. */
  private static final Duration CLOCK_SLACK = Duration.ofSeconds(5);

  Path log() {
    return path.resolve("log");
  }

  Path work() {
    return path.resolve("work");
  }

  void create() throws IOException {
    Files.createDirectories(work());
    Files.createDirectories(path.resolve("control"));
    Files.createFile(log());
  }

  boolean isRunning() throws IOException {
    return line("exit").isEmpty() && isSupervised();
  }

  Optional<LogFile.Piece> readLog(long offset, int length) throws IOException {
    // Check this before reading, so that the final read includes the rank's last line.
    boolean running = isRunning();
    try (SeekableByteChannel file = Files.newByteChannel(log())) {
      byte[] bytes = Channels.newInputStream(file.position(offset)).readNBytes(length);
      return Optional.of(new LogFile.Piece(ByteBuffer.wrap(bytes), file.size(), running));
    } catch (NoSuchFileException | ClosedByInterruptException e) {
      return Optional.empty();
    }
  }

  RankObservation observe(Instant startedAt) throws IOException {
    // Check this first. A supervisor writes the exit code before it ends, so in this order a rank
    // that has just exited is not mistaken for a lost one.
    boolean running = isRunning();
    Optional<String> exit = line("exit");
    RankObservation.Builder observed =
        RankObservation.builder(rank, jobId + "-" + rank)
            .node("localhost")
            .startedAt(startedAt)
            .active(running && exit.isEmpty())
            .stopRequested(Files.exists(path.resolve("stopped")));
    if (exit.isPresent()) {
      observed.exitCode(Integer.parseInt(exit.get()));
      modifiedAt(path.resolve("exit")).ifPresent(observed::finishedAt);
      line(REPORT).ifPresent(observed::report);
    } else if (!running) {
      observed.failure(
          new Reason(
              "ProcessLost", "its process is gone: it was killed, or the machine restarted"));
    }
    return observed.build();
  }

  static Optional<Instant> modifiedAt(Path file) throws IOException {
    return Files.exists(file)
        ? Optional.of(Files.getLastModifiedTime(file).toInstant().truncatedTo(ChronoUnit.SECONDS))
        : Optional.empty();
  }

  /**
   * Whether the supervisor is alive. A process that started after the pid file was written is a
   * different process that has reused the id.
   */
  private boolean isSupervised() throws IOException {
    Instant latestStart = modifiedAt(path.resolve("pid")).orElse(Instant.EPOCH).plus(CLOCK_SLACK);
    return line("pid")
        .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)))
        .filter(
            process -> process.info().startInstant().orElse(Instant.EPOCH).isBefore(latestStart))
        .isPresent();
  }

  /** Returns the file's text, or empty until its final newline has been written. */
  private Optional<String> line(String name) throws IOException {
    try {
      String text = new String(Files.readAllBytes(path.resolve(name)), UTF_8);
      return text.endsWith("\n") ? Optional.of(text.strip()) : Optional.empty();
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }
}
