package dev.taorun.spi;

import java.util.Optional;

/**
 * Says who submitted a job, and with which idempotency key. A platform stores it with the job,
 * where no rank can change it.
 *
 * @param owner the remote caller who submitted it, if one did
 * @param request present if it was submitted with an idempotency key
 */
public record Origin(Optional<String> owner, Optional<Request> request) {
  public static final Origin LOCAL = new Origin(Optional.empty(), Optional.empty());

  /**
   * A submit that may be repeated. Both parts are 32 hexadecimal digits.
   *
   * @param key a digest of the caller and its idempotency key
   * @param digest a digest of the job that was requested
   */
  public record Request(String key, String digest) {}
}
