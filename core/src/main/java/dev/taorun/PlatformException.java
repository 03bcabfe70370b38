package dev.taorun;

import org.jspecify.annotations.Nullable;

/** The platform refused a request or could not be reached. */
public final class PlatformException extends TaorunException {
  private final Kind kind;

  private enum Kind {
    REFUSED,
    FULL,
    UNREACHABLE,
    UNANSWERED
  }

  private PlatformException(String message, @Nullable Throwable cause, Kind kind) {
    super(message, cause);
    this.kind = kind;
  }

  /** The platform received the request and refused it. */
  public static PlatformException refused(String message) {
    return new PlatformException(message, null, Kind.REFUSED);
  }

  public static PlatformException refused(String message, Throwable cause) {
    return new PlatformException(message, cause, Kind.REFUSED);
  }

  /**
   * The platform refused a job for which it will have room once others have ended.
   *
   * @since 0.2.0
   */
  public static PlatformException full(String message) {
    return new PlatformException(message, null, Kind.FULL);
  }

  /** The request did not reach the platform, so it changed nothing. */
  public static PlatformException unreachable(String message, @Nullable Throwable cause) {
    return new PlatformException(message, cause, Kind.UNREACHABLE);
  }

  /** A request for a change was sent but not answered, so the change may have been made. */
  public static PlatformException unanswered(String message, @Nullable Throwable cause) {
    return new PlatformException(message, cause, Kind.UNANSWERED);
  }

  /** Whether the platform gave no definite answer, so that the same call may work later. */
  public boolean isUnreachable() {
    return kind == Kind.UNREACHABLE || kind == Kind.UNANSWERED;
  }

  /**
   * Whether the platform refused only because it has no room at the moment.
   *
   * @since 0.2.0
   */
  public boolean isFull() {
    return kind == Kind.FULL;
  }

  /** Whether the requested change may have been made despite this failure. */
  public boolean mayHaveActed() {
    return kind == Kind.UNANSWERED;
  }
}
