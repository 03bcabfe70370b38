package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.spi.Deadline;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The runner's side of the talk with the wrapper, which has only bash and so talks through files.
 *
 * <pre>
 * From the wrapper   started    it has begun
 *                    log        all that the rank has printed
 *                    stopping   the command was sent SIGTERM
 *                    report     its words on a failure
 *                    exit       "RANK_CODE CAUSE COMMAND_CODE"; the log is whole by then
 * From the runner    messages   lines for the job's log
 *                    ready      the inputs are in place; it holds how much of the messages came before
 *                    failed     why they are not
 *                    done       the last upload is over: empty, or why it failed
 * From each          wrapper-heartbeat, runner-heartbeat: rewritten every second
 * </pre>
 */
record Control(Path folder) {
  private static final Duration HEARTBEAT = Duration.ofSeconds(1);
  private static final Pattern EXIT = Pattern.compile("(\\d+) (\\w+) (\\d+)\n");

  /**
   * How the rank ended, in the wrapper's words.
   *
   * @param commandCode differs from the rank's when the wrapper overrules a clean exit
   */
  record Exit(int code, boolean stopped, int commandCode, String report) {}

  Path log() {
    return folder.resolve("log");
  }

  boolean isReady() {
    return Files.exists(folder.resolve("ready"));
  }

  boolean hasFailed() {
    return Files.exists(folder.resolve("failed"));
  }

  boolean isDone() {
    return Files.exists(folder.resolve("done"));
  }

  boolean isStopping() {
    return Files.exists(folder.resolve("stopping"));
  }

  Optional<Instant> startedAt() {
    return modifiedAt("started");
  }

  /** Also true if the wrapper never started. */
  boolean wrapperIsSilentFor(Duration length) {
    return modifiedAt("wrapper-heartbeat")
        .or(this::startedAt)
        .map(last -> last.plus(length).isBefore(Instant.now()))
        .orElse(true);
  }

  Optional<Exit> exit() {
    Matcher words = EXIT.matcher(read("exit"));
    return words.matches()
        ? Optional.of(
            new Exit(
                Integer.parseInt(words.group(1)),
                words.group(2).equals("signal"),
                Integer.parseInt(words.group(3)),
                read("report").strip()))
        : Optional.empty();
  }

  void ready() {
    publish("ready", Integer.toString(read("messages").length()));
  }

  void failed(String why) {
    publish("failed", why);
  }

  void done(Optional<String> failure) {
    publish("done", failure.orElse(""));
  }

  /** Fails whichever wait the wrapper is in, or comes to next. */
  void giveUp(String why) {
    boolean commandRuns = isReady();
    if (!commandRuns) {
      failed(why);
    }
    done(Optional.of(why).filter(unused -> commandRuns));
  }

  synchronized void say(String message) {
    System.err.println(message);
    try {
      Files.writeString(
          folder.resolve("messages"),
          message.replace('\n', ' ') + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      System.err.println(IoErrors.describe(e));
    }
  }

  /**
   * The wrapper passes on what is said after the command's start too late for the log that is
   * stored.
   */
  synchronized void appendLateMessagesToLog() {
    String late = isReady() ? read("messages").substring(Integer.parseInt(read("ready"))) : "";
    try {
      Files.writeString(
          log(),
          late.replaceAll("(?m)^(?=.)", "taorun: "),
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      System.err.println(IoErrors.describe(e));
    }
  }

  void startHeartbeat() {
    Parallel.daemon(
        "heartbeat",
        () -> {
          do {
            try {
              Files.writeString(
                  folder.resolve("runner-heartbeat"), System.currentTimeMillis() + "\n");
            } catch (IOException e) {
              System.err.println(IoErrors.describe(e));
            }
          } while (Deadline.sleep(HEARTBEAT));
        });
  }

  private void publish(String name, String text) {
    try {
      Files.move(
          Files.writeString(folder.resolve(name + ".draft"), text),
          folder.resolve(name),
          StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String read(String name) {
    Path file = folder.resolve(name);
    try {
      return Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Optional<Instant> modifiedAt(String name) {
    try {
      return Optional.of(Files.getLastModifiedTime(folder.resolve(name)).toInstant());
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
