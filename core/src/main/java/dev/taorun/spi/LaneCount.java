package dev.taorun.spi;

/**
 * Chooses how many transfers run at once. It tries twice and half the number in turn, and keeps a
 * change only if the measured throughput justifies it. It does no I/O, and is not thread-safe.
 */
final class LaneCount {
  static final int LEAST = 16;

  /** A request's round trip takes about as long as this many bytes take on one connection. */
  private static final long BYTES_PER_REQUEST = 1536 << 10;

  /**
   * Twice the lanes must be this much faster, because each of them costs memory and a handshake.
   */
  private static final double GAIN_FOR_MORE = 1.15;

  private static final double GAIN_FOR_FEWER = 0.95;

  /** A shorter measurement would mostly show pauses of the garbage collector or of the store. */
  private static final long LEAST_NANOS_MEASURED = 250_000_000;

  private static final int MEASUREMENTS_BETWEEN_TRIALS = 8;

  private int settled = LEAST;
  private double settledThroughput;
  private int current = LEAST;
  private boolean growing = true;
  private int untilTrial;
  private int calls;
  private double work;
  private long nanos;

  int current() {
    return current;
  }

  /** Records a transfer that began while all of {@code lanes} were in use. */
  void record(int lanes, long bytes, long nanosTaken) {
    if (lanes != current) {
      return;
    }
    calls++;
    work += (double) bytes + BYTES_PER_REQUEST;
    nanos += nanosTaken;
    if (calls >= current && nanos >= current * LEAST_NANOS_MEASURED) {
      // By Little's law, the throughput is that of an average call times the calls in progress.
      decide(current * work / (double) nanos);
      calls = 0;
      work = 0;
      nanos = 0;
    }
  }

  private void decide(double throughput) {
    if (current != settled
        && throughput < settledThroughput * (growing ? GAIN_FOR_MORE : GAIN_FOR_FEWER)) {
      current = settled;
      turnAround();
      return;
    }
    settled = current;
    settledThroughput = throughput;
    if (untilTrial > 0) {
      untilTrial--;
      return;
    }
    current = growing ? Math.min(Lanes.MOST, 2 * settled) : Math.max(LEAST, settled / 2);
    if (current == settled) {
      turnAround();
    }
  }

  private void turnAround() {
    growing = !growing || settled == LEAST;
    untilTrial = MEASUREMENTS_BETWEEN_TRIALS;
  }
}
