package dev.taorun.cli.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.SearchPath;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Runs programs on this machine. It looks them up only on the caller's {@code PATH}. */
public record Programs(Map<String, String> environment) {
  /** Probes need a time limit, because nvidia-smi hangs if the driver is broken. */
  private static final Duration PROBE_LIMIT = Duration.ofSeconds(30);

  public Optional<Path> find(String name) {
    return SearchPath.of(environment).find(name);
  }

  /**
   * Returns a program's output, or empty if the program is missing or fails. The output must fit in
   * a pipe's buffer, because it is read only after the program has exited.
   */
  Optional<String> output(String... command) {
    try {
      Process process =
          builder(List.of(command)).redirectError(ProcessBuilder.Redirect.DISCARD).start();
      process.getOutputStream().close();
      if (!process.waitFor(PROBE_LIMIT.toSeconds(), TimeUnit.SECONDS) || process.exitValue() != 0) {
        process.destroyForcibly();
        return Optional.empty();
      }
      return Optional.of(new String(process.getInputStream().readAllBytes(), UTF_8).strip());
    } catch (IOException e) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
  }

  /** Runs a command with its output on the user's terminal, and returns whether it succeeded. */
  public boolean runVisibly(List<String> command, Optional<String> input)
      throws InterruptedException {
    try {
      Process process =
          builder(command)
              .redirectOutput(ProcessBuilder.Redirect.INHERIT)
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      // Standard input can be a pipe, because no step asks questions and sudo reads its password
      // from the terminal. A PrintStream never throws, so a program that does not read its input is
      // judged only by its exit code.
      try (PrintStream stdin = new PrintStream(process.getOutputStream(), false, UTF_8)) {
        input.ifPresent(stdin::println);
      }
      return process.waitFor() == 0;
    } catch (IOException e) {
      return false;
    }
  }

  private ProcessBuilder builder(List<String> command) throws IOException {
    List<String> resolved = new ArrayList<>(command);
    resolved.set(
        0,
        find(command.get(0)).orElseThrow(() -> new NoSuchFileException(command.get(0))).toString());
    ProcessBuilder builder = new ProcessBuilder(resolved);
    builder.environment().clear();
    builder.environment().putAll(environment);
    return builder;
  }

  @Override
  public String toString() {
    return "Programs";
  }
}
