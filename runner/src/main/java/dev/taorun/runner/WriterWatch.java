package dev.taorun.runner;

import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.spi.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Takes a {@link Census} at intervals while the command runs. After the command has ended, it keeps
 * the wrapper from killing the remaining processes for as long as one of them is still saving an
 * output.
 */
record WriterWatch(RankContext context, Writers writers, PendingFiles pending) implements Runnable {
  private static final Duration POLL = Duration.ofMillis(20);
  private static final Duration LEAST_PAUSE = Duration.ofMillis(250);

  /**
   * The pause after a census is this many times as long as the census took, because a census of
   * thousands of open files is slow.
   */
  private static final int PAUSE_PER_CENSUS = 15;

  /**
   * A monitor in the background keeps its log open for ever, so an open log holds the GPUs only for
   * this long.
   */
  private static final Duration PATIENCE_WITH_LOGS = Duration.ofSeconds(5);

  /**
   * The wait goes on this long after the last file was closed, because a save of several files has
   * none open between two of them.
   */
  private static final Duration BETWEEN_FILES = Duration.ofSeconds(1);

  @Override
  public void run() {
    Control control = context.control();
    Deadline next = Deadline.after(Duration.ZERO);
    while (!control.hasEnded()) {
      if (next.hasPassed() && control.isReady() && context.hasOutputs()) {
        long began = System.nanoTime();
        writers.takeCensus();
        Duration took = Duration.ofNanos(System.nanoTime() - began);
        next = Deadline.after(LEAST_PAUSE.plus(took.multipliedBy(PAUSE_PER_CENSUS)));
      }
      if (!Deadline.sleep(POLL)) {
        return;
      }
    }
    if (context.hasOutputs()) {
      awaitSaves();
    }
    control.release();
  }

  private void awaitSaves() {
    Deadline forLogs = Deadline.after(PATIENCE_WITH_LOGS);
    Deadline quiet = Deadline.after(Duration.ZERO);
    boolean told = false;
    do {
      List<String> saving =
          openOutputs()
              .filter(
                  path ->
                      !forLogs.hasPassed() || !(OutputPaths.isLog(path) || pending.isHabit(path)))
              .toList();
      if (!saving.isEmpty()) {
        if (!told) {
          context.control().await(saving.get(0));
        }
        told = true;
        quiet = Deadline.after(BETWEEN_FILES);
      }
    } while (!quiet.hasPassed()
        && context.control().exit().isEmpty()
        && Deadline.sleep(LEAST_PAUSE));
  }

  private Stream<String> openOutputs() {
    Census census = writers.takeCensus().orElse(Census.NOBODY);
    if (census.writers().isEmpty()) {
      return Stream.empty();
    }
    return Stream.concat(
            OutputScan.of(context).files().entrySet().stream()
                .map(file -> Map.entry(file.getKey(), file.getValue().stamp().identity())),
            CopiedOutput.notesOf(context).entrySet().stream()
                .map(copy -> Map.entry(copy.getKey(), copy.getValue().identity())))
        .filter(file -> census.isOpen(file.getValue()))
        .map(Map.Entry::getKey);
  }
}
