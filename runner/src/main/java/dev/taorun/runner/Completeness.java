package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Whether a file was written to its end, as far as its format can show. */
enum Completeness {
  WHOLE,
  CUT_SHORT,
  /** The format is known and shows no damage, but some kinds of damage would not show in it. */
  PLAUSIBLE,
  UNKNOWN;

  private static final int ZIP_START = 0x04034b50;
  private static final int ZIP_END = 0x06054b50;
  private static final int ZIP_END_BYTES = 22;
  private static final int MAX_ZIP_COMMENT_BYTES = 0xFFFF;
  private static final int MAX_SAFETENSORS_HEADER_BYTES = 4 << 20;
  private static final Pattern TENSOR_END =
      Pattern.compile("\"data_offsets\"\\s*:\\s*\\[\\s*\\d+\\s*,\\s*(\\d{1,18})");

  /**
   * Checks the end of a zip, which PyTorch, Lightning, TAO and NumPy write, or of a safetensors
   * file. Any other file is {@link #UNKNOWN}.
   */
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

  /**
   * Checks a file that has the same size as its stored copy. If the file is being overwritten in
   * place, the old end is still there, so only a zip's checksums can tell whether all of it is new.
   */
  static Completeness ofOverwritten(Snapshot file) throws IOException {
    Completeness byEnd = of(file);
    if (byEnd != WHOLE) {
      return byEnd;
    }
    try (ZipFile zip = new ZipFile(file.path().toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        try (CheckedInputStream input =
            new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
          input.transferTo(OutputStream.nullOutputStream());
          if (input.getChecksum().getValue() != entry.getCrc()) {
            // PyTorch can be told to leave the checksums out.
            return entry.getCrc() == 0 ? PLAUSIBLE : CUT_SHORT;
          }
        } catch (ZipException | EOFException e) {
          return CUT_SHORT;
        }
      }
      return WHOLE;
    } catch (IOException | IllegalArgumentException e) {
      return PLAUSIBLE;
    }
  }

  /** A zip is whole if it ends with its directory's closing record. */
  private static Completeness ofZip(Snapshot file) throws IOException {
    int length = (int) Math.min(file.size(), ZIP_END_BYTES + MAX_ZIP_COMMENT_BYTES);
    ByteBuffer tail = file.bytesAt(file.size() - length, length).order(ByteOrder.LITTLE_ENDIAN);
    for (int at = tail.remaining() - ZIP_END_BYTES; at >= 0; at--) {
      if (tail.getInt(at) == ZIP_END
          && at + ZIP_END_BYTES + Short.toUnsignedInt(tail.getShort(at + ZIP_END_BYTES - 2))
              == tail.remaining()) {
        // A shard of torch.distributed.checkpoint is several zips in a row, so more may follow.
        return file.path().toString().endsWith(".distcp") ? PLAUSIBLE : WHOLE;
      }
    }
    return CUT_SHORT;
  }

  /** The header of a safetensors file says where the last tensor ends. */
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
