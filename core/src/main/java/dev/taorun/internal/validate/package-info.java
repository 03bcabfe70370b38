/**
 * Finds everything that is wrong with a job, by core's rules and those of its plugins. It is on
 * floor 5 and may use {@code launch} and the floors below.
 */
package dev.taorun.internal.validate;
