package dev.taorun.storage.s3;

import dev.taorun.spi.RunningCheck;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import software.amazon.awssdk.checksums.DefaultChecksumAlgorithm;
import software.amazon.awssdk.checksums.SdkChecksum;

/**
 * Computes the ETag of an object that was uploaded at once, or in parts of equal size. That is the
 * MD5 of the content, or the MD5 of its parts' MD5s.
 */
final class TagCheck implements RunningCheck {
  private final byte[] expected;
  private final long partBytes;
  private final boolean inParts;
  private final Map<Long, SdkChecksum> parts = new ConcurrentSkipListMap<>();

  TagCheck(byte[] expected, long partBytes, boolean inParts) {
    this.expected = expected;
    this.partBytes = Math.max(1, partBytes);
    this.inParts = inParts;
  }

  @Override
  public long alignment() {
    return partBytes;
  }

  @Override
  public Range rangeAt(long offset) {
    return new Range() {
      private long position = offset;

      @Override
      public void update(byte[] bytes, int count) {
        for (int at = 0; at < count; ) {
          int inPart = (int) Math.min(count - at, partBytes - position % partBytes);
          part(position / partBytes).update(bytes, at, inPart);
          at += inPart;
          position += inPart;
        }
      }
    };
  }

  @Override
  public boolean confirms() {
    if (!inParts) {
      return Arrays.equals(expected, part(0).getChecksumBytes());
    }
    SdkChecksum all = md5();
    parts.values().forEach(part -> all.update(part.getChecksumBytes()));
    return Arrays.equals(expected, all.getChecksumBytes());
  }

  private SdkChecksum part(long index) {
    return parts.computeIfAbsent(index, unused -> md5());
  }

  private static SdkChecksum md5() {
    return SdkChecksum.forAlgorithm(DefaultChecksumAlgorithm.MD5);
  }
}
