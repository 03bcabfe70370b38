package dev.taorun.storage.s3;

import dev.taorun.spi.RunningCheck;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import software.amazon.awssdk.checksums.SdkChecksum;

/** Computes the ETag of an object that was uploaded at once, or in parts of equal size. */
final class TagCheck implements RunningCheck {
  private final Md5Tag expected;
  private final long partBytes;
  private final Map<Long, SdkChecksum> parts = new ConcurrentSkipListMap<>();

  TagCheck(Md5Tag expected, long partBytes) {
    this.expected = expected;
    this.partBytes = Math.max(1, partBytes);
    // An empty object has one part too.
    parts.put(0L, Md5Tag.newDigest());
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
    return expected.matches(parts.values().stream().map(SdkChecksum::getChecksumBytes).toList());
  }

  private SdkChecksum part(long index) {
    return parts.computeIfAbsent(index, unused -> Md5Tag.newDigest());
  }
}
