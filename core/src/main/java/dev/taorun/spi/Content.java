package dev.taorun.spi;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Bytes that can be read in parts, side by side and more than once. */
public interface Content {
  long size();

  /** The stream may throw unchecked before its last bytes, to call off a write. */
  InputStream open(long offset, long length) throws IOException;

  static Content of(byte[] bytes) {
    return new Content() {
      @Override
      public long size() {
        return bytes.length;
      }

      @Override
      public InputStream open(long offset, long length) {
        return new ByteArrayInputStream(bytes, Math.toIntExact(offset), Math.toIntExact(length));
      }
    };
  }
}
