/**
 * The interfaces that plugins implement, and a few tools for writing them. It is on floor 0 and
 * uses only {@code model} and the exceptions, so no plugin ever meets an internal class.
 */
package dev.taorun.spi;
