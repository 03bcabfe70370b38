/**
 * Stores a sweep or a pipeline under the results root, and starts each of its members only once.
 * What to start is decided outside core. It is on floor 7 and may use the floors below.
 */
package dev.taorun.internal.groups;
