package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.regex.Pattern;

/** What a file's own format says of whether it was written to its end. */
enum Completeness {
  WHOLE,
  CUT_SHORT,
  UNKNOWN;

  private static final int ZIP_START = 0x04034b50;
  private static final int ZIP_END = 0x06054b50;
  private static final int ZIP_END_BYTES = 22;
  private static final int MAX_ZIP_COMMENT_BYTES = 0xFFFF;
  private static final int MAX_SAFETENSORS_HEADER_BYTES = 4 << 20;
  private static final Pattern TENSOR_END =
      Pattern.compile("\"data_offsets\"\\s*:\\s*\\[\\s*\\d+\\s*,\\s*(\\d{1,18})");

  /** Knows zip, which PyTorch, Lightning, TAO and NumPy write, and safetensors. */
  static Completeness of(Snapshot file) throws IOException {
    ByteBuffer head = file.bytesAt(0, 10).order(ByteOrder.LITTLE_ENDIAN);
    if (head.remaining() < 10) {
      return UNKNOWN;
    }
    if (head.getInt(0) == ZIP_START) {
      return ofZip(file);
    }
    long headerBytes = head.getLong(0);
    boolean safetensors =
        head.get(8) == '{'
            && head.get(9) == '"'
            && headerBytes > 0
            && headerBytes <= MAX_SAFETENSORS_HEADER_BYTES;
    return safetensors ? ofSafetensors(file, (int) headerBytes) : UNKNOWN;
  }

  /** A zip is whole if it ends with its directory's closing record. */
  private static Completeness ofZip(Snapshot file) throws IOException {
    int length = (int) Math.min(file.size(), ZIP_END_BYTES + MAX_ZIP_COMMENT_BYTES);
    ByteBuffer tail = file.bytesAt(file.size() - length, length).order(ByteOrder.LITTLE_ENDIAN);
    for (int at = tail.remaining() - ZIP_END_BYTES; at >= 0; at--) {
      if (tail.getInt(at) == ZIP_END
          && at + ZIP_END_BYTES + Short.toUnsignedInt(tail.getShort(at + ZIP_END_BYTES - 2))
              == tail.remaining()) {
        return WHOLE;
      }
    }
    return CUT_SHORT;
  }

  /** Its header tells where the last tensor ends. */
  private static Completeness ofSafetensors(Snapshot file, int headerBytes) throws IOException {
    long dataBytes =
        TENSOR_END
            .matcher(UTF_8.decode(file.bytesAt(Long.BYTES, headerBytes)))
            .results()
            .mapToLong(end -> Long.parseLong(end.group(1)))
            .max()
            .orElse(0);
    return file.size() >= Long.BYTES + headerBytes + dataBytes ? WHOLE : CUT_SHORT;
  }
}
