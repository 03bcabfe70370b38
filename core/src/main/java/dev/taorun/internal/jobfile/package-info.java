/**
 * Turns the keys of a job file into a {@code JobSpec} and back, all by the table in {@code
 * JobKeys}. It is on floor 3 and may use the floors below.
 */
package dev.taorun.internal.jobfile;
