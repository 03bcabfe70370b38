/**
 * Keeps a record of each job on this machine, so that its outcome outlives the platform's memory of
 * it. It is on floor 5 and may use the floors below.
 */
package dev.taorun.internal.history;
