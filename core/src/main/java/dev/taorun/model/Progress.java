package dev.taorun.model;

import java.time.Duration;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * The progress of a training run, in the program's own numbering. TAO counts epochs from 0, and its
 * {@code maxEpoch} is the number of the last epoch.
 */
public record Progress(int epoch, OptionalInt maxEpoch, OptionalLong etaSeconds) {
  /** Formats it like {@code epoch 3/11, 5m left}. */
  @Override
  public String toString() {
    String left =
        etaSeconds.orElse(0) > 0
            ? ", " + Durations.format(Duration.ofSeconds(etaSeconds.getAsLong())) + " left"
            : "";
    return "epoch " + epoch + (maxEpoch.isPresent() ? "/" + maxEpoch.getAsInt() : "") + left;
  }
}
