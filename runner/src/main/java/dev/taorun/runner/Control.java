package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.protocol.Inventory;
import dev.taorun.runner.attempts.Member;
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
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The runner's side of the talk with the wrapper, which has only bash and so talks through files.
 *
 * <pre>
 * From the wrapper   started    it has begun
 *                    log        all that the rank has printed
 *                    running    the command has started
 *                    census     the files that are open for writing, as asked for in census-wanted
 *                    stopping   the command was sent SIGTERM; it holds a census from just before
 *                    killing    what is left was sent SIGKILL; it holds a census too
 *                    ended      the command has ended, though processes of it may live on
 *                    report     its words on a failure
 *                    exit       "RANK_CODE CAUSE COMMAND_CODE"; the log is whole by then
 * From the runner    messages   lines for the job's log
 *                    ready      the inputs are in place; it holds how much of the messages came before
 *                    failed     why they are not
 *                    attempt    the attempt's number
 *                    halt       the command is to stop, and why
 *                    awaited    an output that some process still writes after the command's end
 *                    released   none does any more
 *                    crashed    the unexpected failure of one of its threads
 *                    done       the last upload is over: empty, or why it failed
 *                    reserve    room on the disk, which the wrapper frees for the files that follow
 *                    restored-own, restored-foreign: its own notes, for after a restart
 * From each          wrapper-heartbeat, runner-heartbeat: rewritten every second
 *
 * With retries, each start of the wrapper is a round, and each later one has a folder round-N:
 * From the wrapper   awaiting   it has done its part, and waits for the runner
 *                    signalled  the pod was sent SIGTERM; in the first round's folder
 * From the runner    staged     the inputs are in place, and the peers are awaited
 *                    master     rank 0's address
 *                    verdict    retry, complete or a reason, and a line on why; it comes before done
 *                    member     its own note, for after a restart
 * </pre>
 */
record Control(Path root, int round) {
  private static final Duration HEARTBEAT = Duration.ofSeconds(1);
  private static final Duration CENSUS_PATIENCE = Duration.ofSeconds(3);
  private static final Duration CENSUS_POLL = Duration.ofMillis(5);
  private static final int RESERVE_BYTES = 256 << 10;
  private static final Pattern EXIT = Pattern.compile("(\\d+) (\\w+) (\\d+)\n");

  /**
   * How the rank ended, in the wrapper's words.
   *
   * @param commandCode differs from the rank's when the wrapper overrules a clean exit
   */
  record Exit(int code, boolean stopped, int commandCode, String report) {}

  Control(Path root) {
    this(root, 0);
  }

  /** The round that the wrapper is in, or is about to begin. */
  Control current() {
    return isDone() && read("verdict").startsWith("retry\n")
        ? new Control(root, round + 1).current()
        : this;
  }

  Control createNext() {
    Control next = new Control(root, round + 1);
    try {
      Files.createDirectories(next.folder());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return next;
  }

  boolean isFirstRound() {
    return round == 0;
  }

  private Path folder() {
    return isFirstRound() ? root : root.resolve("round-" + round);
  }

  Path log() {
    return folder().resolve("log");
  }

  boolean isAwaiting() {
    return Files.exists(folder().resolve("awaiting"));
  }

  boolean isSignalled() {
    return Files.exists(root.resolve("signalled"));
  }

  /** Whatever has changed since was written by the command. */
  Optional<Instant> readySince() {
    return modifiedAt("ready");
  }

  /** A rank whose container never started was stopped; one that fell silent was killed. */
  boolean wasStopped(Optional<Exit> exit) {
    return crash().isEmpty()
        && exit.map(Exit::stopped).orElse(isStopping() || startedAt().isEmpty());
  }

  OptionalInt attempt() {
    return read("attempt").lines().mapToInt(Integer::parseInt).findFirst();
  }

  synchronized void attempt(int number) {
    publish("attempt", Integer.toString(number));
  }

  Optional<Member> member() {
    return Optional.of(read("member"))
        .filter(json -> !json.isEmpty())
        .map(json -> Member.decode(json.getBytes(UTF_8), "The runner's own record"));
  }

  void member(Member member) {
    publish("member", new String(member.encode(), UTF_8));
  }

  void staged() {
    publish("staged", "");
  }

  void master(String address) {
    publish("master", address);
  }

  synchronized void halt(String why) {
    publish("halt", why);
  }

  /** Stops the command, which must not go on training with nobody to store its work. */
  synchronized void crash(Throwable failure) {
    failure.printStackTrace();
    if (crash().isEmpty()) {
      String why = "the runner failed: " + Failures.describe(failure);
      publish("crashed", why);
      halt(why);
    }
  }

  Optional<String> crash() {
    return Optional.of(read("crashed")).filter(why -> !why.isEmpty());
  }

  /** Asks the wrapper for one. Empty if it cannot take any, is dead, or the disk is full. */
  Optional<String> census() {
    if (!Files.exists(folder().resolve("census")) || wrapperIsSilentFor(CENSUS_PATIENCE)) {
      return Optional.empty();
    }
    String token = Long.toString(System.nanoTime());
    if (!tryToPublish("census-wanted", token + "\n")) {
      return Optional.empty();
    }
    Deadline patience = Deadline.after(CENSUS_PATIENCE);
    while (!patience.hasPassed() && Deadline.sleep(CENSUS_POLL)) {
      String census = read("census");
      if (census.endsWith("\n" + token + "\n")) {
        return Optional.of(census);
      }
    }
    return Optional.empty();
  }

  String openAtTerm() {
    return read("stopping");
  }

  String openAtKill() {
    return read("killing");
  }

  Optional<Instant> stoppingSince() {
    return modifiedAt("stopping");
  }

  boolean hasEnded() {
    return Files.exists(folder().resolve("ended"));
  }

  /** For a wrapper that was killed, the last time that it was heard. */
  Optional<Instant> endedAt() {
    return modifiedAt("ended")
        .or(
            () ->
                modifiedAt("wrapper-heartbeat")
                    .filter(unused -> wrapperIsSilentFor(CENSUS_PATIENCE)));
  }

  void await(String output) {
    tryToPublish("awaited", output.replace('\n', ' '));
  }

  void release() {
    tryToPublish("released", "");
  }

  void restored(Restored restored) {
    publish("restored-own", restored.own().encode());
    publish("restored-foreign", restored.foreign().encode());
  }

  Restored restored() {
    return new Restored(inventory("restored-own"), inventory("restored-foreign"));
  }

  private Inventory inventory(String name) {
    byte[] lines = bytesOf(name);
    return lines.length == 0 ? Inventory.empty() : Inventory.decode(lines, name);
  }

  void verdict(String word, String why) {
    publish("verdict", word + "\n" + why + "\n");
  }

  boolean isReady() {
    return Files.exists(folder().resolve("ready"));
  }

  boolean hasFailed() {
    return Files.exists(folder().resolve("failed"));
  }

  boolean isDone() {
    return Files.exists(folder().resolve("done"));
  }

  boolean isStopping() {
    return Files.exists(folder().resolve("stopping"));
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
                words.group(2).matches("signal|halt"),
                Integer.parseInt(words.group(3)),
                read("report").strip()))
        : Optional.empty();
  }

  void ready() {
    tryToPublish("reserve", " ".repeat(RESERVE_BYTES));
    publish("ready", Integer.toString(read("messages").length()));
  }

  void failed(String why) {
    publish("failed", why);
  }

  void done(Optional<String> failure) {
    publish("done", failure.orElse(""));
  }

  /** For a runner that can do no more. Fails whichever wait the wrapper is in, or comes to next. */
  void giveUp(Throwable failure) {
    crash(failure);
    done(
        Optional.of("nothing more was uploaded, so the outputs are incomplete")
            .filter(unused -> isReady()));
  }

  synchronized void say(String message) {
    System.err.println(message);
    append("messages", message.replace('\n', ' ') + "\n");
  }

  /**
   * The wrapper passes on what is said after the command's start too late for the log that is
   * stored.
   */
  synchronized void appendLateMessagesToLog() {
    String late = isReady() ? read("messages").substring(Integer.parseInt(read("ready"))) : "";
    append("log", late.replaceAll("(?m)^(?=.)", "taorun: "));
  }

  private void append(String name, String text) {
    try {
      Files.writeString(
          folder().resolve(name), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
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
                  root.resolve("runner-heartbeat"), System.currentTimeMillis() + "\n");
            } catch (IOException e) {
              System.err.println(IoErrors.describe(e));
            }
          } while (Deadline.sleep(HEARTBEAT));
        });
  }

  /** For what the rank can do without while its disk is full. */
  private boolean tryToPublish(String name, String text) {
    try {
      publish(name, text);
      return true;
    } catch (UncheckedIOException e) {
      return false;
    }
  }

  private void publish(String name, String text) {
    publish(name, text.getBytes(UTF_8));
  }

  private void publish(String name, byte[] content) {
    try {
      Files.move(
          Files.write(folder().resolve(name + ".draft"), content),
          folder().resolve(name),
          StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String read(String name) {
    return new String(bytesOf(name), UTF_8);
  }

  private byte[] bytesOf(String name) {
    Path file = folder().resolve(name);
    try {
      return Files.exists(file) ? Files.readAllBytes(file) : new byte[0];
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Optional<Instant> modifiedAt(String name) {
    try {
      return Optional.of(Files.getLastModifiedTime(folder().resolve(name)).toInstant());
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
