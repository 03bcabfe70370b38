package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.TaorunException;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;

/** Words for a failure, for the job's log. */
final class Failures {
  private Failures() {}

  /** Without the file's path, which is the runner's and not the job's. */
  static String reasonOf(IOException failure) {
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    return failure instanceof FileSystemException ofFile && ofFile.getReason() != null
        ? ofFile.getReason()
        : IoErrors.describe(failure);
  }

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
