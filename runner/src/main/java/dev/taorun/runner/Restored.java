package dev.taorun.runner;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import java.util.Optional;

/**
 * The files that a restore gave to a rank.
 *
 * @param own the entries that this rank stores and lists from now on
 * @param foreign the entries that other ranks store, of which this rank got a copy
 */
record Restored(Inventory own, Inventory foreign) {
  Optional<Entry> at(String path) {
    return Optional.ofNullable(own.entries().getOrDefault(path, foreign.entries().get(path)));
  }
}
