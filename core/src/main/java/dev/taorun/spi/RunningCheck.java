package dev.taorun.spi;

/**
 * Computes an object's checksum from the bytes of a download as they pass, so that the file need
 * not be read again. The ranges arrive in any order, on several threads.
 *
 * @since 0.2.0
 */
public interface RunningCheck {
  /** Every range starts at a multiple of this. It is the object's size if that cannot be split. */
  long alignment();

  /** Returns the receiver of one range's bytes, which one thread gives it in order. */
  Range rangeAt(long offset);

  /**
   * Whether the ranges, now all complete, have the object's checksum. If not, {@link
   * StorageBackend.Store#matches} decides.
   */
  boolean confirms();

  /** Receives the bytes of one range. */
  interface Range {
    /** Takes the first {@code count} bytes of the array. */
    void update(byte[] bytes, int count);
  }
}
