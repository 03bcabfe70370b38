/**
 * Reads what a job has stored, and chooses the files that a restore or a merged download gets. It
 * is on floor 2, is shared with the runner, and may use {@code protocol}, {@code transfer} and the
 * floors below.
 */
package dev.taorun.internal.results;
