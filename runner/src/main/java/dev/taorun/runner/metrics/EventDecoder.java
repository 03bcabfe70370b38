package dev.taorun.runner.metrics;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.taorun.internal.protocol.Sample;
import dev.taorun.internal.protocol.SeriesFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * Picks the scalars out of TensorBoard's {@code Event} messages. The fields' numbers are those of
 * its {@code event.proto}, {@code summary.proto} and {@code tensor.proto}, of which too little is
 * needed to generate classes.
 */
final class EventDecoder {
  private static final int VARINT = WireFormat.WIRETYPE_VARINT;
  private static final int BYTES = WireFormat.WIRETYPE_LENGTH_DELIMITED;

  private static final int EVENT_STEP = 2 << 3 | VARINT;
  private static final int EVENT_SUMMARY = 5 << 3 | BYTES;
  private static final int SUMMARY_VALUE = 1 << 3 | BYTES;
  private static final int VALUE_TAG = 1 << 3 | BYTES;
  private static final int VALUE_SIMPLE = 2 << 3 | WireFormat.WIRETYPE_FIXED32;
  private static final int VALUE_TENSOR = 8 << 3 | BYTES;
  private static final int VALUE_METADATA = 9 << 3 | BYTES;
  private static final int METADATA_PLUGIN = 1 << 3 | BYTES;
  private static final int PLUGIN_NAME = 1 << 3 | BYTES;
  private static final int TENSOR_TYPE = 1 << 3 | VARINT;
  private static final int TENSOR_CONTENT = 4 << 3 | BYTES;
  private static final int TENSOR_FLOATS = 5 << 3 | BYTES;
  private static final int TENSOR_DOUBLES = 6 << 3 | BYTES;
  private static final int FLOAT = 1;
  private static final int DOUBLE = 2;

  /** The tags whose tensors are scalars. A writer may say so only in a tag's first event. */
  private final Set<String> scalarTags = new HashSet<>();

  List<Sample> scalarsOf(CodedInputStream event) throws IOException {
    long step = 0;
    List<ByteString> values = List.of();
    while (!event.isAtEnd()) {
      int field = event.readTag();
      switch (field) {
        case EVENT_STEP -> step = event.readInt64();
        case EVENT_SUMMARY -> values = all(SUMMARY_VALUE, event.readBytes());
        default -> event.skipField(field);
      }
    }
    List<Sample> samples = new ArrayList<>();
    for (ByteString value : values) {
      scalarOf(value.newCodedInput(), step).ifPresent(samples::add);
    }
    return samples;
  }

  private Optional<Sample> scalarOf(CodedInputStream value, long step) throws IOException {
    String tag = "";
    OptionalDouble number = OptionalDouble.empty();
    ByteString tensor = ByteString.EMPTY;
    ByteString metadata = ByteString.EMPTY;
    while (!value.isAtEnd()) {
      int field = value.readTag();
      switch (field) {
        case VALUE_TAG -> tag = value.readString();
        case VALUE_SIMPLE -> number = OptionalDouble.of(value.readFloat());
        case VALUE_TENSOR -> tensor = value.readBytes();
        case VALUE_METADATA -> metadata = value.readBytes();
        default -> value.skipField(field);
      }
    }
    if (scalarTags.size() < SeriesFile.MAX_METRICS
        && first(PLUGIN_NAME, first(METADATA_PLUGIN, metadata)).toStringUtf8().equals("scalars")) {
      scalarTags.add(tag);
    }
    if (number.isEmpty() && scalarTags.contains(tag)) {
      number = numberIn(tensor.newCodedInput());
    }
    return number.isPresent()
        ? Optional.of(new Sample(tag, step, Sample.NO_EPOCH, number.getAsDouble(), false))
        : Optional.empty();
  }

  /** A packed list of one number has the same bytes as the raw content of a scalar. */
  private static OptionalDouble numberIn(CodedInputStream tensor) throws IOException {
    int type = 0;
    ByteString content = ByteString.EMPTY;
    while (!tensor.isAtEnd()) {
      int field = tensor.readTag();
      switch (field) {
        case TENSOR_TYPE -> type = tensor.readEnum();
        case TENSOR_CONTENT, TENSOR_FLOATS, TENSOR_DOUBLES -> content = tensor.readBytes();
        default -> tensor.skipField(field);
      }
    }
    if (type == FLOAT && content.size() == Float.BYTES) {
      return OptionalDouble.of(content.newCodedInput().readFloat());
    }
    return type == DOUBLE && content.size() == Double.BYTES
        ? OptionalDouble.of(content.newCodedInput().readDouble())
        : OptionalDouble.empty();
  }

  private static ByteString first(int wanted, ByteString message) throws IOException {
    return all(wanted, message).stream().findFirst().orElse(ByteString.EMPTY);
  }

  private static List<ByteString> all(int wanted, ByteString message) throws IOException {
    List<ByteString> found = new ArrayList<>();
    CodedInputStream fields = message.newCodedInput();
    while (!fields.isAtEnd()) {
      int field = fields.readTag();
      if (field == wanted) {
        found.add(fields.readBytes());
      } else {
        fields.skipField(field);
      }
    }
    return found;
  }
}
