/**
 * Decides what to start and stop. Everything here is a pure function of a definition and its
 * members.
 */
package dev.taorun.workflow.plan;
