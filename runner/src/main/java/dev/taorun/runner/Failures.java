package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.ReportCode;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;

/** Turns exceptions into text for the job's log. */
final class Failures {
  private Failures() {}

  /**
   * Gives the reason without the file's path where it can, because the job knows the file by a
   * different path than the runner does.
   */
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
    if (failure instanceof StorageException storage && storage.isUnreachable()) {
      return failure.getMessage() + ReportCode.OUTAGE;
    }
    return failure instanceof TaorunException
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }
}
