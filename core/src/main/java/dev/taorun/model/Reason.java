package dev.taorun.model;

/**
 * Says why a job or a rank is waiting, or why it ended.
 *
 * @param code a single word that programs can match, such as {@code Unschedulable}
 * @param message the details for people to read, which may be empty
 */
public record Reason(String code, String message) {
  @Override
  public String toString() {
    return message.isEmpty() ? code : code + ": " + message;
  }
}
