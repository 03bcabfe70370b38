package dev.taorun.runner;

import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.spi.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Takes a census now and then while the command runs. Once it has ended, this holds the wrapper
 * back from killing what is left for as long as some process is still saving an output.
 */
record WriterWatch(RankContext context, Writers writers, PendingFiles pending) implements Runnable {
  private static final Duration POLL = Duration.ofMillis(20);
  private static final Duration LEAST_PAUSE = Duration.ofMillis(250);

  /** A census of a job with thousands of open files is slow, and is then taken less often. */
  private static final int PAUSE_PER_CENSUS = 15;

  /** A monitor in the background holds its log open for ever, and the GPUs must not wait for it. */
  private static final Duration PATIENCE_WITH_LOGS = Duration.ofSeconds(5);

  /** A save of several files has none open between two of them. */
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
