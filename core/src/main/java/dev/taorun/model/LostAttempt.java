package dev.taorun.model;

/**
 * An attempt that ended through no fault of the program, and was followed by another.
 *
 * @param attempt its number, from 1
 * @param message why it ended
 */
public record LostAttempt(int attempt, String message) {
  @Override
  public String toString() {
    return "attempt " + attempt + ": " + message;
  }
}
