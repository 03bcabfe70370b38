package dev.taorun.spi;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/**
 * Describes I/O failures for users, because an exception's own message is often only a file name.
 */
public final class IoErrors {
  private IoErrors() {}

  public static String describe(IOException failure) {
    String message = requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
    if (failure instanceof AccessDeniedException) {
      return message + ": permission denied";
    }
    if (failure instanceof NoSuchFileException) {
      return message + ": no such file or folder";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return message + ": something else is in its place";
    }
    return failure instanceof UnknownHostException ? "unknown host " + message : message;
  }
}
