package dev.taorun.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.cli.InProcess;
import dev.taorun.spi.Parallel;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A taorun command line that runs in a thread of the tests' JVM, whose classes are warm. */
final class CommandThread implements Running {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final FutureTask<Integer> command;
  private final Thread thread;

  CommandThread(User user, String... arguments) {
    // The launcher script would set this locale, and a local job inherits it.
    Map<String, String> variables = user.with("LC_ALL", "C.UTF-8").environment();
    command = new FutureTask<>(() -> InProcess.run(List.of(arguments), variables, out, err));
    thread = Parallel.daemon("taorun", command);
  }

  @Override
  public String err() {
    return err.toString(UTF_8);
  }

  @Override
  public Run finish() {
    try {
      int exitCode = command.get(Child.TIME_LIMIT.toSeconds(), TimeUnit.SECONDS);
      return new Run(exitCode, out.toString(UTF_8), err());
    } catch (ExecutionException | InterruptedException | TimeoutException e) {
      throw new AssertionError("the command did not finish:\n" + out.toString(UTF_8) + err(), e);
    }
  }

  /** Waits for the thread, so that a server writes nothing to a home that is being deleted. */
  @Override
  public void close() {
    thread.interrupt();
    try {
      thread.join(Child.TIME_LIMIT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
