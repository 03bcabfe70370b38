package dev.taorun;

import org.jspecify.annotations.Nullable;

/** The platform refused a request or could not be reached. */
public final class PlatformException extends TaorunException {
  private final Kind kind;

  private enum Kind {
    REFUSED,
    UNREACHABLE,
    UNANSWERED
  }

  private PlatformException(String message, @Nullable Throwable cause, Kind kind) {
    super(message, cause);
    this.kind = kind;
  }

  /** The platform said no. */
  public static PlatformException refused(String message) {
    return new PlatformException(message, null, Kind.REFUSED);
  }

  public static PlatformException refused(String message, Throwable cause) {
    return new PlatformException(message, cause, Kind.REFUSED);
  }

  /** The request did not get through, and changed nothing. */
  public static PlatformException unreachable(String message, @Nullable Throwable cause) {
    return new PlatformException(message, cause, Kind.UNREACHABLE);
  }

  /** A request for a change was sent, and no answer came. */
  public static PlatformException unanswered(String message, @Nullable Throwable cause) {
    return new PlatformException(message, cause, Kind.UNANSWERED);
  }

  /** Whether the platform gave no verdict, so that the same call may work later. */
  public boolean isUnreachable() {
    return kind != Kind.REFUSED;
  }

  /** Whether the change that was asked for may have been made all the same. */
  public boolean mayHaveActed() {
    return kind == Kind.UNANSWERED;
  }
}
