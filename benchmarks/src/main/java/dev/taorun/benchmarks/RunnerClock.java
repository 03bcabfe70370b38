package dev.taorun.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import java.time.Duration;
import java.time.Instant;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/** Samples the processor time of the runner that starts next on this machine, in any pod. */
final class RunnerClock implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final NavigableMap<Double, Double> usedByTime = new ConcurrentSkipListMap<>();
  private final Instant since = Instant.now().minusSeconds(1);
  private final Thread sampler = Parallel.daemon("runner-clock", this::sample);

  private void sample() {
    Optional<ProcessHandle> runner = Optional.empty();
    while (Deadline.sleep(runner.isPresent() ? PAUSE : PAUSE.multipliedBy(5))) {
      runner = runner.or(() -> ProcessHandle.allProcesses().filter(this::isRunner).findFirst());
      runner
          .flatMap(process -> process.info().totalCpuDuration())
          .ifPresent(
              used -> usedByTime.put(System.currentTimeMillis() / 1e3, used.toMillis() / 1e3));
    }
  }

  private boolean isRunner(ProcessHandle process) {
    ProcessHandle.Info info = process.info();
    return info.command().orElse("").endsWith("/java")
        && info.commandLine().orElse("").contains("RunnerMain")
        && info.startInstant().filter(since::isBefore).isPresent();
  }

  /** Returns the processor seconds that the runner had used at this many seconds after 1970. */
  double usedAt(double time) {
    return requireNonNull(usedByTime.floorEntry(time), "no runner was found").getValue();
  }

  @Override
  public void close() {
    sampler.interrupt();
  }
}
