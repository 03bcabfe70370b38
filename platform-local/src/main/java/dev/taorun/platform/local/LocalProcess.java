package dev.taorun.platform.local;

import dev.taorun.model.RankProcess;
import dev.taorun.model.StandardStreams;
import dev.taorun.spi.Parallel;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A command that a user runs beside a local rank.
 *
 * @param copiers the threads that pass its output on
 */
record LocalProcess(Process process, List<Thread> copiers) implements RankProcess {
  static LocalProcess start(
      List<String> command, Path folder, Map<String, String> environment, StandardStreams streams)
      throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    if (streams.terminal().isPresent()) {
      return new LocalProcess(builder.inheritIO().start(), List.of());
    }
    Process process = builder.start();
    Parallel.daemon(
        "taorun-exec-in",
        () -> copy(streams.in(), process.getOutputStream(), process.getOutputStream()));
    return new LocalProcess(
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
