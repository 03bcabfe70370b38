package dev.taorun.runner;

import dev.taorun.internal.protocol.OutputRules;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Durations;
import dev.taorun.spi.Launch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What the parts of one rank's runner share.
 *
 * @param rank the platform's index of the rank, until it is {@link #seated}
 */
record RankContext(
    RunnerPlan plan,
    int rank,
    OutputRules outputRules,
    Path scratch,
    Stores stores,
    Control control) {
  /** How long a store may be unreachable before the job fails. */
  static final Duration PATIENCE = Duration.ofMinutes(5);

  RankContext(RunnerPlan plan, int rank, Path scratch, Stores stores, Control control) {
    this(plan, rank, plan.outputRules(), scratch, stores, control);
  }

  /** The context with the rank and the number of ranks that an elastic job's attempt has given. */
  RankContext seated() {
    return control
        .seat()
        .map(
            seat ->
                new RankContext(
                    plan,
                    seat.rank(),
                    outputRules.withRanks(seat.ranks()),
                    scratch,
                    stores,
                    control))
        .orElse(this);
  }

  /** The job's folder of results, unless this runner stores nothing. */
  Optional<ResultsLayout> results() {
    return plan.results().filter(unused -> !plan.probe()).map(ResultsLayout::new);
  }

  boolean hasOutputs() {
    return !plan.outputs().isEmpty();
  }

  /**
   * The memory limit of the runner's container, or the largest number if the platform tells none.
   */
  static long memoryBytes() {
    return Optional.ofNullable(System.getenv(Launch.Sidecar.MEBIBYTES_VARIABLE))
        .map(mebibytes -> Long.parseLong(mebibytes) << 20)
        .orElse(Long.MAX_VALUE);
  }

  /** Adds a line to the job's log. */
  void say(String message) {
    control.say(message);
  }

  Path pathOf(String place) {
    return scratch.resolve(FileNames.path(place));
  }

  /**
   * Returns a retry policy for outages of the store. It reports the first outage in the job's log.
   */
  Retry patiently() {
    AtomicBoolean told = new AtomicBoolean();
    return new Retry(
        PATIENCE,
        failure -> {
          if (!told.getAndSet(true)) {
            control.say(
                "trying again for up to "
                    + Durations.format(PATIENCE)
                    + ". "
                    + failure.getMessage());
          }
        });
  }
}
