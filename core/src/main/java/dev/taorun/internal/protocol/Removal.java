package dev.taorun.internal.protocol;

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
}
