package dev.taorun.runner;

import dev.taorun.spi.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Follows what happens to the processes that write the outputs, from one census to the next. */
final class Writers {
  /**
   * A writer that SIGTERM ends may still flush its buffers for this long. One that writes later has
   * survived the signal.
   */
  private static final Duration TIME_TO_DIE = Duration.ofMillis(250);

  /** A launcher notices within this time that a worker has died, and exits. */
  private static final Duration TIME_TO_FALL = Duration.ofSeconds(3);

  /**
   * A writer that vanished this shortly before the command ended may be the reason why it ended.
   */
  private static final Duration BEFORE_THE_END = Duration.ofSeconds(5);

  /**
   * A writer that exits within this time after SIGTERM has finished its save. One that disappears
   * later may have been killed by its launcher, as torchrun does after 30 s.
   */
  private static final Duration LAUNCHERS_PATIENCE = Duration.ofSeconds(25);

  /** If no census has been answered for this long, the runner goes on without them. */
  private static final Duration PATIENCE_WITH_CENSUSES = Duration.ofMinutes(1);

  private final RankContext context;
  private final Control control;
  private final Supplier<Optional<String>> askWrapper;
  private final Map<String, Instant> abandonedAt = new HashMap<>();
  private Census last = Census.NOBODY;
  private Census lastBeforeTerm = Census.NOBODY;
  private Deadline patience = Deadline.after(Duration.ZERO);

  Writers(RankContext context, Supplier<Optional<String>> askWrapper) {
    this.context = context;
    this.control = context.control();
    this.askWrapper = askWrapper;
  }

  /**
   * Takes a census, and notes which writers have died since the last one. The result is empty if
   * the wrapper is dead or cannot take one.
   */
  synchronized Optional<Census> takeCensus() {
    Optional<Census> census = askWrapper.get().map(Census::parse);
    Instant now = Instant.now();
    if (census.isPresent()) {
      patience = Deadline.after(PATIENCE_WITH_CENSUSES);
      lastBeforeTerm = control.isStopping() ? lastBeforeTerm : census.get();
    }
    // A wrapper that does not answer has most likely been killed, with its whole container.
    last.abandonedBy(census.orElse(Census.NOBODY)).forEach(file -> abandonedAt.put(file, now));
    last = census.orElse(Census.NOBODY);
    Instant forgotten = control.endedAt().orElse(now).minus(BEFORE_THE_END);
    abandonedAt.values().removeIf(forgotten::isAfter);
    return census;
  }

  synchronized boolean wasLastSeenOpen(Stamp file) {
    return last.isOpen(file.identity());
  }

  /** Takes a census, and combines it with what is known of earlier writers and of signals. */
  synchronized Knowledge look() {
    Optional<Census> open = takeCensus();
    Map<String, Instant> suspects = new HashMap<>(abandonedAt);
    if (control.endedAt().isEmpty()) {
      suspects.values().removeIf(Instant.now().minus(TIME_TO_FALL)::isAfter);
    }
    control
        .stoppingSince()
        .ifPresent(term -> suspects.values().removeIf(term.plus(LAUNCHERS_PATIENCE)::isAfter));
    return new Knowledge(
        open,
        !patience.hasPassed(),
        censusAtTerm(),
        control.stoppingSince().orElse(Instant.EPOCH),
        Census.parse(control.openAtKill()),
        suspects,
        CopiedOutput.notesOf(context));
  }

  /**
   * The wrapper gives this census up if it takes too long. It then lacks its end, which names the
   * processes.
   */
  private Census censusAtTerm() {
    Census taken = Census.parse(control.openAtTerm());
    return control.isStopping() && taken.processes().isEmpty() ? lastBeforeTerm : taken;
  }

  /**
   * What is known of all writers at one time.
   *
   * @param answers whether the wrapper has answered any census lately
   * @param copies the outputs that the wrapper copies for the runner, by their paths
   */
  record Knowledge(
      Optional<Census> open,
      boolean answers,
      Census atTerm,
      Instant termAt,
      Census atKill,
      Map<String, Instant> abandonedAt,
      Map<String, CopiedOutput> copies) {
    UploadPolicy.Writer writerOf(String path, Stamp stamp) {
      CopiedOutput source = copies.getOrDefault(path, new CopiedOutput(stamp.identity(), false));
      String file = source.identity();
      if (source.wasOpen() || open.orElse(Census.NOBODY).isOpen(file)) {
        return UploadPolicy.Writer.OPEN;
      }
      if (atKill.isOpen(file)
          || (atTerm.isOpen(file) && stamp.modifiedAt().isBefore(termAt.plus(TIME_TO_DIE)))) {
        return UploadPolicy.Writer.INTERRUPTED;
      }
      if (stamp.modifiedAt().isBefore(abandonedAt.getOrDefault(file, Instant.MIN))) {
        return UploadPolicy.Writer.VANISHED;
      }
      if (open.isPresent()) {
        return UploadPolicy.Writer.CLOSED;
      }
      return answers ? UploadPolicy.Writer.UNANSWERED : UploadPolicy.Writer.UNKNOWN;
    }
  }
}
