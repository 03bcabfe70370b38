/**
 * Derives a job's status, replicas and failure analysis from an observation and the ends of its
 * logs. These are pure functions. It is on floor 4 and may use the floors below.
 */
package dev.taorun.internal.outcome;
