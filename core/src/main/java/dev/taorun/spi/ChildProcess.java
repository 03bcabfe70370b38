package dev.taorun.spi;

import dev.taorun.model.RankProcess;
import dev.taorun.model.StandardStreams;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A program on this machine through which a user's command runs in a rank: the command itself, or
 * one that leads there, such as {@code ssh}.
 *
 * @since 0.2.0
 */
public final class ChildProcess implements RankProcess {
  private final Process process;
  private final List<Thread> copiers;

  private ChildProcess(Process process, List<Thread> copiers) {
    this.process = process;
    this.copiers = copiers;
  }

  /**
   * Prepares a program that has exactly these variables, and is looked up on their {@code PATH}.
   */
  public static ProcessBuilder builder(List<String> command, Map<String, String> environment) {
    // Java would search its own PATH. A Ctrl-C is taorun's to answer, and it may still need the
    // program for that.
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.concat(
                    Stream.of("/bin/sh", "-c", "trap '' INT; exec \"$@\"", "taorun"),
                    command.stream())
                .toList());
    builder.environment().clear();
    builder.environment().putAll(environment);
    return builder;
  }

  /** Starts the program. If the streams have a terminal, it takes over this process's own. */
  public static RankProcess start(ProcessBuilder builder, StandardStreams streams)
      throws IOException {
    if (streams.terminal().isPresent()) {
      return new ChildProcess(builder.inheritIO().start(), List.of());
    }
    Process process = builder.start();
    Parallel.daemon(
        "taorun-exec-in",
        () -> copy(streams.in(), process.getOutputStream(), process.getOutputStream()));
    return new ChildProcess(
        process,
        List.of(
            Parallel.daemon(
                "taorun-exec-out",
                () -> copy(process.getInputStream(), streams.out(), process.getInputStream())),
            Parallel.daemon(
                "taorun-exec-err",
                () -> copy(process.getErrorStream(), streams.err(), process.getErrorStream()))));
  }

  @Override
  public boolean hasOwnTerminal() {
    return false;
  }

  @Override
  public void resize(StandardStreams.TerminalSize size) {}

  @Override
  public int waitFor() throws InterruptedException {
    int code = process.waitFor();
    for (Thread copier : copiers) {
      copier.join();
    }
    return code;
  }

  @Override
  public void close() {
    process.destroy();
  }

  /**
   * Copies until either side ends, and closes the command's pipe, which is how the command learns
   * of that.
   */
  private static void copy(InputStream from, OutputStream to, Closeable pipe) {
    byte[] buffer = new byte[1 << 16];
    try (pipe) {
      for (int count = from.read(buffer); count >= 0; count = from.read(buffer)) {
        to.write(buffer, 0, count);
        to.flush();
      }
    } catch (IOException readerHasLeft) {
      return;
    }
  }
}
