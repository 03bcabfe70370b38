package dev.taorun;

import org.jspecify.annotations.Nullable;

/** A store refused a request or could not be reached. */
public final class StorageException extends TaorunException {
  private final boolean unreachable;

  private StorageException(String message, @Nullable Throwable cause, boolean unreachable) {
    super(message, cause);
    this.unreachable = unreachable;
  }

  /** The store refused the request, so retrying will not help. */
  public static StorageException refused(String message, @Nullable Throwable cause) {
    return new StorageException(message, cause, false);
  }

  /** The store gave no answer, or a broken one; the same request may work later. */
  public static StorageException unreachable(String message, @Nullable Throwable cause) {
    return new StorageException(message, cause, true);
  }

  public boolean isUnreachable() {
    return unreachable;
  }
}
