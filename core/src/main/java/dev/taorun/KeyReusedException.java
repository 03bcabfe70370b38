package dev.taorun;

/** An idempotency key was used again for a different job. Nothing was created. */
public final class KeyReusedException extends TaorunException {
  public KeyReusedException() {
    super(
        "This idempotency key was used for a different job. Send the same job again, or use a new key.");
  }
}
