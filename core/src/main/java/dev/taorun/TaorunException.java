package dev.taorun;

import org.jspecify.annotations.Nullable;

/**
 * A call failed. The message names the cause and, where one is known, the fix. It never contains a
 * secret. The failure of a job is reported in its status, never as an exception.
 */
public class TaorunException extends RuntimeException {
  public TaorunException(String message) {
    super(message);
  }

  public TaorunException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
