/**
 * Knows which plugins are installed, applies the policies, and opens platform sessions. It is on
 * floor 3 and may use the floors below.
 */
package dev.taorun.internal.plugin;
