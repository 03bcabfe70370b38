package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Records;
import dev.taorun.model.Location;
import dev.taorun.model.LostAttempt;

/** The stored form of a {@link LostAttempt}. */
public final class LostAttemptRecord {
  private LostAttemptRecord() {}

  public static byte[] encode(LostAttempt lost) {
    return Records.encode(
        ResultsLayout.versioned().put("attempt", lost.attempt()).put("message", lost.message()));
  }

  public static LostAttempt decode(byte[] json, Location source) {
    return Records.decode(
        json, source.toString(), ResultsLayout.FORMAT_VERSION, StatusFormat::decodeLostAttempt);
  }
}
