package dev.taorun.internal.protocol;

import dev.taorun.model.MetricSeries;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * One value of one metric. It holds primitives, since a job may report millions.
 *
 * @param step {@link #NO_STEP} if the job gave none
 * @param epoch {@link #NO_EPOCH} if the job gave none
 * @param resumes whether the training starts again here, so that this sample replaces the earlier
 *     ones from its position on
 */
public record Sample(String metric, long step, int epoch, double value, boolean resumes) {
  public static final long NO_STEP = Long.MIN_VALUE;
  public static final int NO_EPOCH = Integer.MIN_VALUE;

  public Sample resuming() {
    return new Sample(metric, step, epoch, value, true);
  }

  long position() {
    return step == NO_STEP ? epoch : step;
  }

  MetricSeries.Point toPoint() {
    return new MetricSeries.Point(
        step == NO_STEP ? OptionalLong.empty() : OptionalLong.of(step),
        epoch == NO_EPOCH ? OptionalInt.empty() : OptionalInt.of(epoch),
        value);
  }
}
