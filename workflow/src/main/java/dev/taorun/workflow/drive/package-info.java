/** Applies the plan: it submits, watches and cancels the members, and stores their state. */
package dev.taorun.workflow.drive;
