package dev.taorun.spi;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Bytes that can be read in ranges, in parallel and more than once. */
public interface Content {
  long size();

  /**
   * Opens a range. To abort a write, the stream may throw an unchecked exception before its last
   * bytes.
   */
  InputStream open(long offset, long length) throws IOException;

  /**
   * The bytes of a stored object.
   *
   * @since 0.2.0
   */
  static Content of(StorageBackend.Store store, StoredObject object) {
    return new Content() {
      @Override
      public long size() {
        return object.size();
      }

      @Override
      public InputStream open(long offset, long length) {
        return store.read(object, offset, length);
      }
    };
  }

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
