package dev.taorun.model;

/**
 * Why something waits or ended.
 *
 * @param code one word for programs, such as {@code Unschedulable}
 * @param message the detail for people; may be empty
 */
public record Reason(String code, String message) {
  @Override
  public String toString() {
    return message.isEmpty() ? code : code + ": " + message;
  }
}
