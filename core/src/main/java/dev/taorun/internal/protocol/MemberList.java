package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Records;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.List;

/**
 * The members of one attempt of an elastic job.
 *
 * @param indexes for each of the attempt's ranks, in their order, the index that the platform gave
 *     it
 */
public record MemberList(List<Integer> indexes) {
  public byte[] encode() {
    return Records.encode(
        ResultsLayout.versioned().putList("indexes", indexes, index -> Value.of(index.intValue())));
  }

  public static MemberList decode(byte[] json, Location source) {
    return Records.decode(
        json,
        source.toString(),
        ResultsLayout.FORMAT_VERSION,
        fields -> new MemberList(fields.list("indexes", Values::integer)));
  }
}
