package dev.taorun;

import org.jspecify.annotations.Nullable;

/**
 * A call failed. The message names the cause and, where one is known, the fix; it holds no secret.
 * A job that fails is a status, never an exception.
 */
public class TaorunException extends RuntimeException {
  public TaorunException(String message) {
    super(message);
  }

  public TaorunException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
