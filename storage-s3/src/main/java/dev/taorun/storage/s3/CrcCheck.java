package dev.taorun.storage.s3;

import static java.util.Objects.requireNonNullElse;

import dev.taorun.spi.RunningCheck;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.zip.CRC32C;

/** Computes the CRC32C of an object from those of its ranges. */
final class CrcCheck implements RunningCheck {
  /** Castagnoli's polynomial. As in the CRC itself, the highest bit stands for x to the power 0. */
  private static final int POLYNOMIAL = 0x82F63B78;

  private static final int ONE = 1 << 31;

  private final long size;
  private final String expected;
  private final NavigableMap<Long, CRC32C> ranges = new ConcurrentSkipListMap<>();

  CrcCheck(long size, String expected) {
    this.size = size;
    this.expected = expected;
  }

  @Override
  public long alignment() {
    return 1;
  }

  @Override
  public Range rangeAt(long offset) {
    CRC32C checksum = new CRC32C();
    ranges.put(offset, checksum);
    return (bytes, count) -> checksum.update(bytes, 0, count);
  }

  @Override
  public boolean confirms() {
    return value().equals(expected);
  }

  /**
   * Returns the CRC in hexadecimal. A CRC is linear, so each range's counts as if zeros followed
   * it.
   */
  String value() {
    int whole = 0;
    for (Map.Entry<Long, CRC32C> range : ranges.entrySet()) {
      long end = requireNonNullElse(ranges.higherKey(range.getKey()), size);
      whole ^= followedByZeros((int) range.getValue().getValue(), size - end);
    }
    return Integer.toHexString(whole);
  }

  /** Multiplies by x to the power of the number of bits, by repeated squaring. */
  private static int followedByZeros(int crc, long bytes) {
    int result = crc;
    int power = ONE >>> Byte.SIZE;
    for (long left = bytes; left > 0; left >>= 1) {
      if ((left & 1) == 1) {
        result = multiply(result, power);
      }
      power = multiply(power, power);
    }
    return result;
  }

  private static int multiply(int first, int second) {
    int product = 0;
    int shifted = second;
    for (int term = ONE; term != 0; term >>>= 1) {
      if ((first & term) != 0) {
        product ^= shifted;
      }
      shifted = (shifted >>> 1) ^ ((shifted & 1) == 1 ? POLYNOMIAL : 0);
    }
    return product;
  }
}
