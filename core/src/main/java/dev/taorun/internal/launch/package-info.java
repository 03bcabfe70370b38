/**
 * Turns a validated job into the {@code Launch} that a platform runs. It does no I/O, and asks a
 * {@code StoreAccess} and a {@code Packer} for what needs any. It is on floor 5 and may use the
 * floors below.
 */
package dev.taorun.internal.launch;
