package dev.taorun.model;

import java.util.regex.Pattern;

/** A job's id. It is also the job's name on the platform, and so must be a DNS label. */
public record JobId(String value) {
  private static final Pattern DNS_LABEL = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");

  /** Throws {@link IllegalArgumentException} unless the value is a DNS label. */
  public JobId {
    if (!DNS_LABEL.matcher(value).matches()) {
      throw new IllegalArgumentException(
          "'"
              + value
              + "' is not a job id: an id has up to 63 lower-case letters, digits and dashes");
    }
  }

  @Override
  public String toString() {
    return value;
  }
}
