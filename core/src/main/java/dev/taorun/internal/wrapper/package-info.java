/**
 * Assembles the bash script that runs the user's command in every rank; {@code wrapper.sh} starts
 * with a map of it. It is on floor 4 and may use {@code tao}, {@code bundle}, {@code outcome} and
 * the floors below.
 */
package dev.taorun.internal.wrapper;
