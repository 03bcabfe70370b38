package dev.taorun.spi;

import java.util.Optional;

/**
 * Where a job came from. A platform keeps it with the job, where no rank can change it.
 *
 * @param owner the remote caller who submitted it, if one did
 * @param request present if it was submitted with an idempotency key
 */
public record Origin(Optional<String> owner, Optional<Request> request) {
  public static final Origin LOCAL = new Origin(Optional.empty(), Optional.empty());

  /**
   * A submit that may be repeated. Both parts are 32 hexadecimal digits.
   *
   * @param key stands for the caller and its key
   * @param digest stands for the job that was asked for
   */
  public record Request(String key, String digest) {}
}
