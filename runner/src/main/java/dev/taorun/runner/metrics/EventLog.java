package dev.taorun.runner.metrics;

import com.google.protobuf.CodedInputStream;
import dev.taorun.internal.protocol.Sample;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * Reads the scalars of a TensorBoard event file. Each of its records is a length, the length's
 * checksum, an event, and the event's checksum.
 */
final class EventLog implements MetricParser {
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;
  private static final int CHECKSUM_MASK = 0xa282ead8;
  private static final int CHECKSUM_ROTATION = 15;

  /** Lightning logs this with the value -1, only to make TensorBoard show the hyperparameters. */
  private static final String PLACEHOLDER = "hp_metric";

  private final EventDecoder decoder = new EventDecoder();

  /** The samples of one step. Lightning logs their epoch after them, as a scalar of its own. */
  private final List<Sample> awaitingEpoch = new ArrayList<>();

  @Override
  public long parse(byte[] slice, long remaining, Consumer<Sample> samples) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(slice).order(ByteOrder.LITTLE_ENDIAN);
    long next = 0;
    while (next + HEADER_BYTES <= slice.length) {
      int start = (int) next;
      long length = bytes.getLong(start);
      if (length < 0
          || length > Integer.MAX_VALUE
          || bytes.getInt(start + Long.BYTES) != checksum(slice, start, Long.BYTES)) {
        if (start == 0) {
          throw new IOException("a record's length is damaged");
        }
        break;
      }
      long end = next + HEADER_BYTES + length + Integer.BYTES;
      if (end > slice.length) {
        // A record that is longer than a slice holds an image or a graph.
        next = start == 0 && end <= remaining ? end : next;
        break;
      }
      if (bytes.getInt((int) end - Integer.BYTES)
          == checksum(slice, start + HEADER_BYTES, (int) length)) {
        decoder
            .scalarsOf(CodedInputStream.newInstance(slice, start + HEADER_BYTES, (int) length))
            .forEach(sample -> take(sample, samples));
      }
      next = end;
    }
    release(Sample.NO_EPOCH, samples);
    return next;
  }

  private void take(Sample sample, Consumer<Sample> samples) {
    if (!awaitingEpoch.isEmpty() && awaitingEpoch.get(0).step() != sample.step()) {
      release(Sample.NO_EPOCH, samples);
    }
    if (sample.metric().equals(Row.EPOCH)) {
      release((int) sample.value(), samples);
    } else if (!sample.metric().equals(PLACEHOLDER)) {
      awaitingEpoch.add(sample);
    }
  }

  private void release(int epoch, Consumer<Sample> samples) {
    awaitingEpoch.forEach(
        sample ->
            samples.accept(
                new Sample(sample.metric(), sample.step(), epoch, sample.value(), false)));
    awaitingEpoch.clear();
  }

  private static int checksum(byte[] bytes, int start, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, start, length);
    return Integer.rotateRight((int) crc.getValue(), CHECKSUM_ROTATION) + CHECKSUM_MASK;
  }
}
