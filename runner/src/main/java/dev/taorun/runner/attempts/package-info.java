/**
 * The protocol by which the ranks of a job start, stop and retry together without a leader. Each
 * rank writes one record to the store and reads the records of the others. Only {@link
 * dev.taorun.runner.attempts.Board} does I/O, and nothing here uses the rest of the runner.
 */
package dev.taorun.runner.attempts;
