package dev.taorun.runner;

import dev.taorun.internal.protocol.Inventory;

/**
 * What a rank starts with.
 *
 * @param own what it stores and lists from now on
 * @param foreign what it was given of the other ranks' files
 */
record Restored(Inventory own, Inventory foreign) {}
