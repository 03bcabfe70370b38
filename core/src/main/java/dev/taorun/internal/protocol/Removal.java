package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import java.util.Optional;

/**
 * Records that a rank has deleted or renamed a path. On a shared disk that would also have affected
 * what the other ranks wrote there. Here they still list those files, so a restore applies the
 * removal to them.
 *
 * @param at when it happened, in milliseconds on the store's clock
 * @param movedTo the new path of a folder that was renamed
 */
public record Removal(String path, long at, Optional<String> movedTo) {
  /** Returns a removal that affects only what earlier attempts wrote. */
  public static Removal ofRestored(String path) {
    return new Removal(path, Timeline.START, Optional.empty());
  }

  /**
   * Returns the new path of something at or below the renamed folder. The result is empty for a
   * deletion.
   */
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
