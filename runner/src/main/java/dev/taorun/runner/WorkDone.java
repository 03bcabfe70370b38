package dev.taorun.runner;

import java.util.function.LongSupplier;

/** A number that changes whenever a rank prints, reports a metric or changes an output. */
final class WorkDone implements LongSupplier {
  private final RankContext context;
  private long printed;
  private long outputs;

  WorkDone(RankContext context) {
    this.context = context;
  }

  @Override
  public long getAsLong() {
    long before = printed;
    printed =
        context.control().log().toFile().length() + context.control().metrics().toFile().length();
    // A rank that prints is at work, and its outputs may be many.
    if (printed == before) {
      outputs =
          OutputScan.of(context).files().values().stream()
              .mapToLong(file -> file.stamp().digest())
              .sum();
    }
    return printed + outputs;
  }
}
