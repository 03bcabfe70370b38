package dev.taorun.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A process that a test started. Its output goes to files, so that it never blocks. */
public final class Child implements Running {
  static final Duration TIME_LIMIT = Duration.ofMinutes(7);

  private final Process process;
  private final Path out;
  private final Path err;

  public Child(ProcessBuilder builder) {
    try {
      out = Files.createTempFile("taorun-test", ".out");
      err = Files.createTempFile("taorun-test", ".err");
      process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Run run(ProcessBuilder builder) {
    try (Child child = new Child(builder)) {
      return child.finish();
    }
  }

  public static Run run(String... command) {
    return run(new ProcessBuilder(command));
  }

  public String out() {
    return read(out);
  }

  @Override
  public String err() {
    return read(err);
  }

  /** Sends SIGTERM, which the JVM treats as it does Ctrl-C. */
  public void terminate() {
    process.destroy();
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public Run finish() {
    try {
      if (!process.waitFor(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        throw new AssertionError("still running after " + TIME_LIMIT + ":\n" + out() + err());
      }
    } catch (InterruptedException e) {
      throw new AssertionError("interrupted:\n" + out() + err(), e);
    }
    return new Run(process.exitValue(), out(), err());
  }

  @Override
  public void close() {
    process.destroyForcibly();
    out.toFile().delete();
    err.toFile().delete();
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
