/**
 * Follows a job after its submit: status, logs, waiting, cancelling, explaining and resuming. It is
 * on floor 6 and may use the floors below.
 */
package dev.taorun.internal.tracking;
