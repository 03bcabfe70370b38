package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import java.util.Optional;

/**
 * Says that a rank has deleted or renamed a path. On a shared disk that would also have taken what
 * the other ranks had written there, but they still list it.
 *
 * @param at in milliseconds on the store's clock
 * @param movedTo the new path of a folder that was renamed
 */
public record Removal(String path, long at, Optional<String> movedTo) {
  /** A removal that takes only what earlier attempts wrote. */
  public static Removal ofRestored(String path) {
    return new Removal(path, Timeline.START, Optional.empty());
  }

  /** Where a rename has put a path at or below this one; empty for a deletion. */
  public Optional<String> move(String below) {
    return movedTo.map(folder -> folder + below.substring(path.length()));
  }

  Fields encode() {
    return Fields.create().put("removed", path).put("at", at).putText("moved_to", movedTo);
  }

  static Removal decode(Fields fields) {
    return new Removal(fields.text("removed"), fields.number("at"), fields.findText("moved_to"));
  }
}
