/** Runs the checks of {@code taorun doctor}. It is on floor 7 and may use the floors below. */
package dev.taorun.internal.doctor;
