package dev.taorun;

import org.jspecify.annotations.Nullable;

/** No credentials were found for a platform or a store, or those found were rejected. */
public final class CredentialException extends TaorunException {
  public CredentialException(String message) {
    super(message);
  }

  public CredentialException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
