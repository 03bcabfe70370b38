package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.TaorunException;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Words for a failure, for the job's log. */
final class Failures {
  private Failures() {}

  static String describe(Throwable failure) {
    if (failure instanceof UncheckedIOException unchecked) {
      return IoErrors.describe(requireNonNull(unchecked.getCause()));
    }
    if (failure instanceof IOException io) {
      return IoErrors.describe(io);
    }
    return failure instanceof TaorunException
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }
}
