package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.ReportCode;
import dev.taorun.runner.attempts.Member;
import dev.taorun.runner.attempts.Seat;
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
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The runner's side of its communication with the wrapper. The wrapper is a bash script, so the two
 * communicate through the files of one folder. The map at the top of {@code wrapper.sh} lists them.
 *
 * <p>Four more files are the runner's own, and let it carry on after its restart: {@code
 * restored-own} and {@code restored-foreign} hold what a restore gave to the rank, {@code member}
 * holds the rank's record in a job with retries, and the time of {@code grown} is when an elastic
 * job last grew.
 *
 * @param round how often the wrapper has started again. Each round after the first has its own
 *     folder, {@code round-N}
 */
record Control(Path root, int round) {
  private static final Duration HEARTBEAT = Duration.ofSeconds(1);
  private static final Duration CENSUS_PATIENCE = Duration.ofSeconds(3);

  /** Once the runner has got SIGTERM, a wrapper that is silent for this long is dead. */
  private static final Duration SILENCE_AFTER_SIGTERM = Duration.ofSeconds(3);

  private static final Duration CENSUS_POLL = Duration.ofMillis(5);
  private static final int RESERVE_BYTES = 256 << 10;
  private static final Pattern EXIT = Pattern.compile("(\\d+) (\\w+) (\\d+)\n");

  /**
   * How the rank ended, as the wrapper reports it.
   *
   * @param commandCode the command's own exit code. It differs from the rank's code when the
   *     wrapper reports a failure although the command exited 0
   */
  record Exit(int code, boolean stopped, int commandCode, String report) {
    boolean stalled() {
      return report.startsWith(ReportCode.STALLED + ": ");
    }
  }

  Control(Path root) {
    this(root, 0);
  }

  /** Returns the round that the wrapper is in, or is about to begin. */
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

  /** The file that {@code TAORUN_METRICS} names. */
  Path metrics() {
    return folder().resolve("metrics");
  }

  /** Whether the command has started, and has neither ended nor been told to stop. */
  boolean isRunning() {
    return exists("running") && !hasEnded() && !isStopping();
  }

  void stalled(String why) {
    publish("stalled", why);
  }

  boolean isFrozen() {
    return exists("frozen");
  }

  boolean isAwaiting() {
    return exists("awaiting");
  }

  boolean isSignalled() {
    return Files.exists(root.resolve("signalled"));
  }

  /**
   * Returns when the runner let the command start. Any later change to the outputs is the
   * command's.
   */
  Optional<Instant> readySince() {
    return modifiedAt("ready");
  }

  /**
   * Whether the rank ended because it was told to stop, and not because the runner crashed. If the
   * wrapper left no exit file, the rank counts as stopped if its container never started or its
   * command was sent SIGTERM, and as killed otherwise.
   */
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

  /** The rank's seat, once it has one in an attempt of an elastic job. */
  Optional<Seat> seat() {
    return Optional.of(read("seat"))
        .filter(text -> !text.isEmpty())
        .map(text -> text.strip().split(" ", 2))
        .map(words -> new Seat(Integer.parseInt(words[0]), Integer.parseInt(words[1])));
  }

  void seat(Seat seat) {
    publish("seat", seat.rank() + " " + seat.ranks() + "\n");
  }

  void noteGrowth() {
    new Control(root).publish("grown", "");
  }

  boolean hasGrownWithin(Duration length) {
    return new Control(root)
        .modifiedAt("grown")
        .filter(time -> time.plus(length).isAfter(Instant.now()))
        .isPresent();
  }

  void master(String address) {
    publish("master", address);
  }

  synchronized void halt(String why) {
    publish("halt", why);
  }

  /**
   * When the rank ends, the runner interrupts its helper threads and then closes the stores. A
   * request that is under way throws at either step, and that is no crash.
   */
  void threadDied(Throwable failure) {
    if (!(failure instanceof CancellationException) && !isDone()) {
      crash(failure);
    }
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

  /**
   * Asks the wrapper for a {@link Census}. The result is empty if the wrapper cannot take one, if
   * it does not answer, or if the disk is full.
   */
  Optional<String> census() {
    if (!exists("census") || wrapperIsSilentFor(CENSUS_PATIENCE)) {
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
    return exists("ended");
  }

  /**
   * Returns when the command ended. If the wrapper was killed, this is the time of its last
   * heartbeat.
   */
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

  void noteProgress() {
    if (!exists("progressed")) {
      tryToPublish("progressed", "");
    }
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

  /** The first round, up to this one, whose command was allowed to start. */
  Optional<Control> firstReady() {
    return IntStream.rangeClosed(0, round)
        .mapToObj(number -> new Control(root, number))
        .filter(Control::isReady)
        .findFirst();
  }

  /** The latest round, up to this one, that restored outputs on this disk, or else the first. */
  Control lastRestoring() {
    return isFirstRound() || hasRestored() ? this : new Control(root, round - 1).lastRestoring();
  }

  boolean hasRestored() {
    return exists("restored-foreign");
  }

  private Inventory inventory(String name) {
    byte[] lines = bytesOf(name);
    return lines.length == 0 ? Inventory.empty() : Inventory.decode(lines, name);
  }

  void verdict(String word, String why) {
    publish("verdict", word + "\n" + why + "\n");
  }

  boolean isReady() {
    return exists("ready");
  }

  boolean hasFailed() {
    return exists("failed");
  }

  boolean isDone() {
    return exists("done");
  }

  boolean isStopping() {
    return exists("stopping");
  }

  Optional<Instant> startedAt() {
    return modifiedAt("started");
  }

  /**
   * Whether the wrapper has reported its exit or has died, given whether the runner has got
   * SIGTERM.
   */
  boolean wrapperIsDone(boolean terminated) {
    return exit().isPresent() || (terminated && wrapperIsSilentFor(SILENCE_AFTER_SIGTERM));
  }

  /** Whether the wrapper has sent no heartbeat for this long, or never started. */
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

  /**
   * Reports that the runner cannot go on. The wrapper's current wait, or its next one, then fails.
   */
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
   * Adds to the log the messages that the runner wrote after the command started. The wrapper
   * prints them too, but too late for the copy of the log that is stored.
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

  /** Writes a file that the rank can do without, so a full disk only makes this return false. */
  private boolean tryToPublish(String name, String text) {
    try {
      publish(name, text);
      return true;
    } catch (UncheckedIOException e) {
      return false;
    }
  }

  void publish(String name, String text) {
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

  boolean exists(String name) {
    return Files.exists(folder().resolve(name));
  }

  String read(String name) {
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
