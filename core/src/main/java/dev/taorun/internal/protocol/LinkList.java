package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Records;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import java.util.Map;
import java.util.TreeMap;

/**
 * The symbolic links in one rank's outputs, which object stores cannot hold.
 *
 * @param targets each link's relative target, by its path in a download
 */
public record LinkList(Map<String, String> targets) {
  public byte[] encode() {
    return Records.encode(
        ResultsLayout.versioned().put("links", Value.ofTexts(new TreeMap<>(targets))));
  }

  public static LinkList decode(byte[] json, Location source) {
    return Records.decode(
        json,
        source.toString(),
        ResultsLayout.FORMAT_VERSION,
        fields -> new LinkList(fields.texts("links")));
  }
}
